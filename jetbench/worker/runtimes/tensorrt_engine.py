"""A TensorRT engine: a file, or the folder of one that jetbench built."""

import json
import os
import threading
from pathlib import Path
from typing import Any, Dict, List, Optional, Sequence, Tuple

import numpy as np

from .base import Arrays, BadInput, BaseModel, Json, Settings, Spec
from .cuda_memory import DeviceBuffer
from .engine_tensors import Tensor, tensors_of
from .tensorrt_bindings import bindings, logger

ENGINE_FILE = "model.engine"
_tensorrt = bindings()


class Model(BaseModel):
    device = "gpu"

    @classmethod
    def start_device(cls, settings: Settings) -> None:
        if settings.get("device") == "cpu":
            raise BadInput("A TensorRT engine runs only on the GPU. Leave out --device cpu.")
        DeviceBuffer(1)  # CUDA starts here. Without a GPU, TensorRT would crash instead.
        logger()

    @classmethod
    def tensorrt_version(cls) -> Optional[str]:
        return str(_tensorrt.__version__)

    def __init__(self, path: str, settings: Settings) -> None:
        if os.path.isdir(path):
            path = os.path.join(path, settings.get("engine_file", ENGINE_FILE))
        self.metadata, plan = _unwrapped(Path(path).read_bytes())
        self._runtime = _tensorrt.Runtime(logger())
        if settings.get("recipe", {}).get("dla"):
            self._runtime.DLA_core = 0
            self.provider = "DLA"
        self.engine = self._runtime.deserialize_cuda_engine(plan)
        if self.engine is None:
            raise RuntimeError(
                f"TensorRT {self.tensorrt_version()} refused the engine, and has logged why. "
                "One loads only with the release, and on the kind of GPU, that built it."
            )
        self.context = self.engine.create_execution_context()
        if self.context is None:
            raise RuntimeError("TensorRT could not set the engine up, and has logged why.")
        self._tensors, self._lock = tensors_of(self.engine, self.context), threading.Lock()
        listed = self._tensors.listed()
        self._inputs = [each for each in listed if each.is_input]
        self._outputs = [each for each in listed if not each.is_input]
        self.inputs, self.outputs = list(map(_spec, self._inputs)), list(map(_spec, self._outputs))
        if "recipe" not in settings and not all(map(self._tensors.is_linear, listed)):
            raise BadInput("The engine takes or gives packed channels. Build it with CHW formats.")
        self._buffers: Dict[int, DeviceBuffer] = {}
        self._addresses = [0] * self._tensors.places()
        self._shapes: List[Any] = []
        self._results: List[Tuple[str, List[int], Any, DeviceBuffer]] = []
        self.usual_inputs = {"shapes": {t.name: self._profile(t)[1] for t in self._inputs}}

    def __call__(self, feed: Arrays) -> Arrays:
        # Before version 10, TensorRT takes int64 as int32.
        arrays = [np.asarray(feed[each.name], each.dtype, "C") for each in self._inputs]
        shapes = [array.shape for array in arrays]
        with self._lock:
            if shapes != self._shapes:
                self._fit(shapes)
            for tensor, array in zip(self._inputs, arrays):
                self._buffers[tensor.place].write(array)
            if not self._tensors.execute(self._addresses):
                raise RuntimeError("TensorRT could not run the engine, and has logged why.")
            return {
                name: buffer.read_into(np.empty(shape, dtype))
                for name, shape, dtype, buffer in self._results
            }

    def _profile(self, tensor: Tensor) -> List[List[int]]:
        return self._tensors.profile(tensor) if -1 in tensor.shape else [tensor.shape] * 3

    def _fit(self, shapes: List[Any]) -> None:
        self._shapes = []
        for tensor, shape in zip(self._inputs, shapes):
            least, _, most = self._profile(tensor)
            is_within = all(low <= size <= high for low, size, high in zip(least, shape, most))
            if len(shape) != len(least) or not is_within:
                taken = least if least == most else f"{least} to {most}"
                raise BadInput(f"The engine takes {tensor.name} as {taken}, not {list(shape)}.")
            if -1 in tensor.shape:
                self._tensors.set_shape(tensor, shape)
            self._buffer_for(tensor, shape)
        self._results = []
        for tensor in self._outputs:
            shape = self._tensors.shape(tensor) if -1 in tensor.shape else tensor.shape
            if -1 in shape:
                raise BadInput(
                    f"The size of the engine's output {tensor.name} depends on the data, which "
                    "jetbench cannot run. Export the model with outputs padded to one size."
                )
            self._results.append(
                (tensor.name, shape, tensor.dtype, self._buffer_for(tensor, shape))
            )
        self._shapes = shapes

    def _buffer_for(self, tensor: Tensor, shape: Sequence[int]) -> DeviceBuffer:
        size, place = int(np.prod(shape)) * tensor.dtype.itemsize, tensor.place
        if place not in self._buffers or self._buffers[place].size < size:
            self._buffers[place] = DeviceBuffer(size)
            self._addresses[place] = self._buffers[place].address or 0
        return self._buffers[place]


def _spec(tensor: Tensor) -> Spec:
    return Spec(
        tensor.name, tensor.dtype.name, [None if size < 0 else size for size in tensor.shape]
    )


def _unwrapped(content: bytes) -> Tuple[Json, bytes]:
    """Ultralytics puts a length, and that much JSON, in front of the engine."""
    end = 4 + int.from_bytes(content[:4], "little")
    if content[4:5] != b"{" or end > len(content):
        return {}, content
    return json.loads(content[4:end]), content[end:]
