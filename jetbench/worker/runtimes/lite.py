"""A TFLite file, on the CPU, without importing TensorFlow where a lighter runtime is installed."""

import builtins
import contextlib
import importlib
import importlib.util
import os
from typing import Any, Dict, Iterator, List

import numpy as np

from .base import Arrays, BadInput, BaseModel, Settings, Spec, choose_signature

_KEPT_REGISTRIES: List[Dict[str, Any]] = []


@contextlib.contextmanager
def _own_pybind11_registry() -> Iterator[None]:
    """TensorFlow registers the same classes, and whichever was imported second would fail."""

    def taken_out() -> Dict[str, Any]:
        names = [name for name in vars(builtins) if name.startswith("__pybind11_internals")]
        return {name: vars(builtins).pop(name) for name in names}

    others = taken_out()
    try:
        yield
    finally:
        _KEPT_REGISTRIES.append(taken_out())
        vars(builtins).update(others)


def _interpreter_class() -> Any:
    for package in ("ai_edge_litert", "tflite_runtime"):
        if importlib.util.find_spec(package):
            with _own_pybind11_registry():
                return importlib.import_module(f"{package}.interpreter").Interpreter
    return importlib.import_module("tensorflow").lite.Interpreter


Interpreter = _interpreter_class()


class Model(BaseModel):
    input_errors = (ValueError, RuntimeError)

    @classmethod
    def start_device(cls, settings: Settings) -> None:
        if settings.get("device") == "gpu":
            raise BadInput("TFLite cannot use an NVIDIA GPU. Measure the SavedModel instead.")

    def __init__(self, path: str, settings: Settings) -> None:
        threads = settings.get("threads") or len(os.sched_getaffinity(0))
        self.interpreter = Interpreter(model_path=path, num_threads=threads)
        self.interpreter.allocate_tensors()
        inputs = self.interpreter.get_input_details()
        outputs = self.interpreter.get_output_details()
        names = {} if settings.get("tensor_names") else self._signature_names(settings)
        self.inputs = [_spec(tensor, names.get("inputs", {})) for tensor in inputs]
        self.outputs = [_spec(tensor, names.get("outputs", {})) for tensor in outputs]
        self._input_index = _indices(self.inputs, inputs)
        self._output_index = _indices(self.outputs, outputs)
        self._shapes = {spec.name: tuple(t["shape"]) for spec, t in zip(self.inputs, inputs)}

    def _signature_names(self, settings: Settings) -> Dict[str, Dict[int, str]]:
        """The original model's names by tensor index; older runtimes do not keep them."""
        signatures: Dict[str, Any] = getattr(self.interpreter, "_get_full_signature_list", dict)()
        if settings.get("signature") or len(signatures) == 1:
            signature = signatures[choose_signature(list(signatures), settings.get("signature"))]
            if len(signatures) > 1:
                raise BadInput("Of a TFLite file with several signatures, only the first is run.")
            return {
                side: {index: name for name, index in signature[side].items()}
                for side in ("inputs", "outputs")
            }
        return {}

    def __call__(self, feed: Arrays) -> Arrays:
        interpreter = self.interpreter
        resized = {name: a.shape for name, a in feed.items() if a.shape != self._shapes[name]}
        if resized:
            for name, shape in resized.items():
                interpreter.resize_tensor_input(self._input_index[name], shape)
            interpreter.allocate_tensors()
            self._shapes.update(resized)
        for name, array in feed.items():
            interpreter.set_tensor(self._input_index[name], array)
        interpreter.reset_all_variables()  # A fused LSTM would remember the last call.
        interpreter.invoke()
        return {name: interpreter.get_tensor(index) for name, index in self._output_index.items()}

    def remembers(self, feed: Arrays) -> bool:
        """Whether a second call with no reset between gives another answer."""
        first = self(feed)
        self.interpreter.invoke()
        second = {name: self.interpreter.get_tensor(n) for name, n in self._output_index.items()}
        return not all(np.array_equal(first[name], second[name]) for name in first)


def _spec(tensor: Dict[str, Any], names: Dict[int, str]) -> Spec:
    dtype = np.dtype(tensor["dtype"])
    return Spec(
        names.get(tensor["index"], tensor["name"]),
        "string" if dtype.kind in "SU" else dtype.name,
        [
            None if size < 0 else int(size)
            for size in tensor.get("shape_signature", tensor["shape"])
        ],
    )


def _indices(specs: List[Spec], tensors: List[Dict[str, Any]]) -> Dict[str, int]:
    return {spec.name: tensor["index"] for spec, tensor in zip(specs, tensors)}
