"""An ONNX file on ONNX Runtime."""

from typing import Any

import onnxruntime
from onnxruntime.capi import onnxruntime_pybind11_state as errors

from .base import Arrays, BaseModel, Settings, Spec

_CPU = "CPUExecutionProvider"
_CUDA = "CUDAExecutionProvider"
_NUMPY_NAMES = {"float": "float32", "double": "float64"}


class Model(BaseModel):
    input_errors = (errors.InvalidArgument, errors.Fail, errors.RuntimeException)

    def __init__(self, path: str, settings: Settings) -> None:
        use_gpu = settings.get("device") != "cpu" and _CUDA in onnxruntime.get_available_providers()
        self._session = onnxruntime.InferenceSession(path, providers=[_CUDA, _CPU][not use_gpu :])
        # A provider whose libraries fail to load is dropped with only a warning.
        self.provider = self._session.get_providers()[0]
        self.device = "cpu" if self.provider == _CPU else "gpu"
        if settings.get("device") == "gpu" and self.device != "gpu":
            raise RuntimeError("ONNX Runtime has no working CUDA provider in this interpreter.")
        self.inputs = [_spec(value) for value in self._session.get_inputs()]
        self.outputs = [_spec(value) for value in self._session.get_outputs()]

    def __call__(self, feed: Arrays) -> Arrays:
        results = self._session.run(None, feed)
        return {spec.name: result for spec, result in zip(self.outputs, results)}


def _spec(value: Any) -> Spec:
    element = value.type[len("tensor(") : -1]
    shape = [size if isinstance(size, int) and size > 0 else None for size in value.shape]
    return Spec(value.name, _NUMPY_NAMES.get(element, element), shape)
