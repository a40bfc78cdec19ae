"""Serves a TFLite interpreter or an ONNX Runtime session. Both load quickly, so they are kept."""

from typing import Any

from ..hooks import targets
from ..hooks.patching import Function, Importer, Wrap, argument
from ..hooks.tags import Tags
from .replacement import CannotServe, Replacement


def _noting(replacement: Replacement, ours: Tags[bool], *names: str) -> Wrap:
    def wrap(construct: Function) -> Function:
        def constructing(self: Any, *args: Any, **kwargs: Any) -> None:
            construct(self, *args, **kwargs)
            given = [*args[:1], *(kwargs.get(name) for name in names)]
            ours.put(self, any(map(replacement.takes_over, given)))

        return constructing

    return wrap


def _serving(replacement: Replacement, ours: Tags[bool], served: Function) -> Wrap:
    def wrap(method: Function) -> Function:
        def calling(self: Any, *args: Any, **kwargs: Any) -> Any:
            if not ours.of(self):
                return method(self, *args, **kwargs)
            return replacement.answer(
                lambda: served(self, args, kwargs), lambda: method(self, *args, **kwargs)
            )

        return calling

    return wrap


def install_for_tflite(importer: Importer, replacement: Replacement) -> None:
    ours: Tags[bool] = Tags()
    original = replacement.original

    def served(interpreter: Any, *_: Any) -> None:
        """The results go into the interpreter's own tensors, however the program reads them."""
        if original["has_state"]:
            raise CannotServe("the model remembers its last call")
        inputs = zip(original["inputs"], interpreter.get_input_details())
        results = replacement({i["name"]: interpreter.get_tensor(t["index"]) for i, t in inputs})
        for output, tensor in zip(original["outputs"], interpreter.get_output_details()):
            if tuple(tensor["shape"]) != results[output["name"]].shape:
                raise CannotServe("the shape of an output depends on the input")
            interpreter.tensor(tensor["index"])()[...] = results[output["name"]]

    noting = _noting(replacement, ours, "model_path", "model_content")
    importer.wrap(targets.lite_method("Interpreter.__init__"), noting)
    importer.wrap(targets.lite_method("Interpreter.invoke"), _serving(replacement, ours, served))


def install_for_onnx(importer: Importer, replacement: Replacement) -> None:
    ours: Tags[bool] = Tags()
    every_output = [each["name"] for each in replacement.original["outputs"]]

    def served(_: Any, args: Any, kwargs: Any) -> Any:
        results = replacement(argument(args, kwargs, 1, "input_feed"))
        return [results[n] for n in argument(args, kwargs, 0, "output_names") or every_output]

    importer.wrap(targets.onnx_method("__init__"), _noting(replacement, ours, "path_or_bytes"))
    importer.wrap(targets.onnx_method("run"), _serving(replacement, ours, served))
