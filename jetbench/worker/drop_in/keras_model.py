"""In the place of what Keras's load_model() returns."""

import sys
from typing import Any, Dict

from ..hooks import targets
from ..hooks.keras_rank import with_rank
from ..hooks.patching import Function, Importer, argument
from .nests import packed, unpacked
from .replacement import CannotServe, Replacement
from .stand_in import LazyOriginal, StandIn, as_array, later, tensorflow

# They leave the answers as they are.
_PACING = {"x", "batch_size", "verbose", "workers", "use_multiprocessing", "max_queue_size"}


class KerasStandIn(StandIn):
    def __init__(self, original: LazyOriginal, model_class: type) -> None:
        facts = original.replacement.original
        known = {name: _tuples(value) for name, value in facts["attributes"].items()}
        super().__init__(original, {**known, "_entry": facts["calls"]["__call__"]})
        vars(self)["_model_class"] = model_class

    @property  # type: ignore[misc]
    def __class__(self) -> Any:
        return self._model_class

    def _by_name(self, inputs: Any) -> Dict[str, Any]:
        given, shapes = (
            unpacked(self._entry["takes"], inputs),
            self._lazy_original.replacement.shapes,
        )
        return {name: with_rank(value, len(shapes[name])) for name, value in given.items()}

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        def feed() -> Dict[str, Any]:
            others = {*args[1:2], *(v for k, v in kwargs.items() if k != "inputs")}
            if args[2:] or not others <= {None, False}:
                raise CannotServe("it was called for training, or with further arguments")
            return self._by_name(argument(args, kwargs, 0, "inputs"))

        return self._call_entry(feed, args, kwargs)

    def _predicted(self, method: str, args: Any, kwargs: Any) -> Any:
        original = self._lazy_original

        def tuned() -> Any:
            if args[3:] or any(v is not None for k, v in kwargs.items() if k not in _PACING):
                raise CannotServe("predict() was given steps or callbacks")
            original.require_unchanged()
            given = self._by_name(argument(args, kwargs, 0, "x"))
            outputs = original.replacement({name: as_array(each) for name, each in given.items()})
            return packed(self._entry["gives"], outputs)

        return original.replacement.answer(
            tuned, lambda: getattr(self._real(), method)(*args, **kwargs)
        )

    def predict(self, *args: Any, **kwargs: Any) -> Any:
        return self._predicted("predict", args, kwargs)

    def predict_on_batch(self, *args: Any, **kwargs: Any) -> Any:
        return self._predicted("predict_on_batch", args, kwargs)

    def _when_loaded(self, method: str, args: Any, kwargs: Any) -> None:
        if self._lazy_original.is_loaded:
            getattr(self._real(), method)(*args, **kwargs)
        else:
            self._lazy_original.on_load.append(lambda real: getattr(real, method)(*args, **kwargs))

    def compile(self, *args: Any, **kwargs: Any) -> None:
        self._when_loaded("compile", args, kwargs)

    def make_predict_function(self, *args: Any, **kwargs: Any) -> None:
        self._when_loaded("make_predict_function", args, kwargs)


def _tuples(value: Any) -> Any:
    """JSON has made lists of the shapes."""
    if not isinstance(value, list):
        return value
    is_shape = all(each is None or isinstance(each, int) for each in value)
    return tuple(value) if is_shape else [_tuples(each) for each in value]


def install(importer: Importer, replacement: Replacement) -> None:
    def wrap(load_model: Function) -> Function:
        def loading(*args: Any, **kwargs: Any) -> Any:
            # Without eager execution, as in TensorFlow 1, a model cannot be loaded later.
            is_eager = "tensorflow" in sys.modules and tensorflow().executing_eagerly()
            can_stand_in = is_eager and "__call__" in replacement.original["calls"]
            if not (can_stand_in and replacement.takes_over(argument(args, kwargs, 0, "filepath"))):
                return load_model(*args, **kwargs)
            package = load_model.__module__.partition(".saving")[0]
            homes = (sys.modules.get(f"{package}.{name}") for name in ("engine.training", "models"))
            original = LazyOriginal(replacement, later(load_model, args, kwargs, "filepath"))
            return KerasStandIn(original, next(filter(None, homes)).Model)

        return loading

    importer.wrap(targets.KERAS_LOAD, wrap)
