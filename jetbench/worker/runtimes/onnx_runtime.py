"""An ONNX file on ONNX Runtime."""

import ctypes
import ctypes.util
import os
from pathlib import Path
from typing import Any, List, Optional

import onnxruntime
from onnxruntime.capi import onnxruntime_pybind11_state as errors

from .base import Arrays, BaseModel, Settings, Spec

ONNX_FILE, ENGINES = "model.onnx", "engines"  # In a folder for the TensorRT provider.
_CPU = "CPUExecutionProvider"
_CUDA = "CUDAExecutionProvider"
_TENSORRT = "TensorrtExecutionProvider"
_NUMPY_NAMES = {"float": "float32", "double": "float64"}


class Model(BaseModel):
    input_errors = (errors.InvalidArgument, errors.Fail, errors.RuntimeException)

    @classmethod
    def tensorrt_version(cls) -> Optional[str]:
        library = ctypes.util.find_library("nvinfer")
        return str(ctypes.CDLL(library).getInferLibVersion()) if library else None

    def __init__(self, path: str, settings: Settings) -> None:
        options = onnxruntime.SessionOptions()
        usual = len(os.sched_getaffinity(0)) if settings.get("all_cores") else 0
        options.intra_op_num_threads = settings.get("threads") or usual
        if (
            len(settings.get("networks", ())) > 1
        ):  # Idle threads of one would spin through the next.
            options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        if settings.get("profile"):
            options.enable_profiling, options.profile_file_prefix = True, settings["profile"]
        # Given a path, older releases key their engines on it, and a moved folder builds again.
        model = Path(path, ONNX_FILE).read_bytes() if settings.get("tensorrt") else path
        self.session = onnxruntime.InferenceSession(model, options, _providers(path, settings))
        self.session.disable_fallback()
        # A provider whose libraries fail to load is dropped with only a warning.
        self.provider = self.session.get_providers()[0]
        self.device = "cpu" if self.provider == _CPU else "gpu"
        if settings.get("device") == "gpu" and self.device != "gpu":
            raise RuntimeError("ONNX Runtime has no working GPU provider in this interpreter.")
        if settings.get("tensorrt") and self.provider != _TENSORRT:
            raise RuntimeError(f"ONNX Runtime could not start TensorRT, only {self.provider}.")
        self.inputs = [_spec(value) for value in self.session.get_inputs()]
        self.outputs = [_spec(value) for value in self.session.get_outputs()]
        self._casts = self.inputs if settings.get("casts_inputs") else None

    def __call__(self, feed: Arrays) -> Arrays:
        if self._casts:
            feed = {spec.name: feed[spec.name].astype(spec.dtype) for spec in self._casts}
        results = self.session.run(None, feed)
        return {spec.name: result for spec, result in zip(self.outputs, results)}


def _providers(path: str, settings: Settings) -> List[Any]:
    available = onnxruntime.get_available_providers()
    if settings.get("device") == "cpu" or _CUDA not in available:
        return [_CPU]
    if not settings.get("tensorrt") or _TENSORRT not in available:
        return [_CUDA, _CPU]
    tensorrt = {
        "trt_fp16_enable": "True",
        "trt_max_workspace_size": str(settings["workspace_bytes"]),
        "trt_engine_cache_enable": "True",
        "trt_engine_cache_path": os.path.join(path, ENGINES),
    }
    return [(_TENSORRT, tensorrt), _CUDA, _CPU]


def _spec(value: Any) -> Spec:
    element = value.type[len("tensor(") : -1]
    shape = [size if isinstance(size, int) and size > 0 else None for size in value.shape]
    return Spec(value.name, _NUMPY_NAMES.get(element, element), shape)
