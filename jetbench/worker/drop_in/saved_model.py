"""In the place of what tf.saved_model.load() returns, and of its tuned signature."""

import collections.abc
from typing import Any, Dict, Iterator, List

from ..hooks import targets
from ..hooks.patching import Function, Importer, argument
from .nests import Nest, unpacked
from .replacement import Arrays, CannotServe, Replacement
from .stand_in import LazyOriginal, StandIn, call_on_tensors, later, tensorflow


class _Signature(StandIn):
    def __init__(self, original: LazyOriginal) -> None:
        facts = original.replacement.original
        known = {
            "structured_input_signature": ((), _specs(facts["inputs"])),
            "structured_outputs": _specs(facts["outputs"]),
        }
        super().__init__(original, known, lambda model: model.signatures[facts["signature"]])

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        specs = self.structured_input_signature[1]

        def feed() -> Dict[str, Any]:
            if args and (len(args), len(specs), kwargs) != (1, 1, {}):
                raise CannotServe("several inputs were given without their names")
            return _strictly_typed({**dict(zip(specs, args)), **kwargs}, specs)

        def original_on(arrays: Arrays) -> Arrays:
            return self._real()(**{k: tensorflow().constant(each) for k, each in arrays.items()})

        return call_on_tensors(
            self._lazy_original, feed, dict, lambda: self._real()(*args, **kwargs), original_on
        )


def _specs(tensors: List[Dict[str, Any]]) -> Dict[str, Any]:
    spec = tensorflow().TensorSpec
    return {each["name"]: spec(each["shape"], each["dtype"], each["name"]) for each in tensors}


def _strictly_typed(feed: Dict[str, Any], specs: Dict[str, Any]) -> Dict[str, Any]:
    """Unlike Keras, a saved function casts no tensor."""
    tf = tensorflow()
    for name, value in feed.items():
        if name in specs and tf.is_tensor(value) and value.dtype != specs[name].dtype:
            raise CannotServe(f"{name} was {value.dtype.name}, not {specs[name].dtype.name}")
    return feed


class _Method(StandIn):
    """The loaded object's own __call__, or its `serve`, where `tune` found it the same."""

    def __init__(self, original: LazyOriginal, name: str, entry: Dict[str, Nest]) -> None:
        specs = _specs(original.replacement.original["inputs"])
        super().__init__(original, {"_entry": entry, "_specs": specs}, lambda m: getattr(m, name))

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        def feed() -> Dict[str, Any]:
            if len(args) != 1 or kwargs not in ({}, {"training": False}):
                raise CannotServe("it was called with further arguments")
            return _strictly_typed(unpacked(self._entry["takes"], args[0]), self._specs)

        return self._call_entry(feed, args, kwargs)


class _Signatures(collections.abc.Mapping):
    def __init__(self, original: LazyOriginal) -> None:
        self._original, self._tuned = original, _Signature(original)
        self._facts = original.replacement.original

    def __getitem__(self, name: str) -> Any:
        if name not in self._facts["signatures"]:
            raise KeyError(name)
        is_alias = name == "serve" and name in self._facts["calls"]  # Keras 3 exports both.
        if name == self._facts["signature"] or is_alias:
            return self._tuned
        return self._original.get(f"the signature {name}", may_change=True).signatures[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._facts["signatures"])

    def __len__(self) -> int:
        return len(self._facts["signatures"])


class _Loaded(StandIn):
    def __init__(self, original: LazyOriginal) -> None:
        calls = original.replacement.original["calls"]
        methods = {name: _Method(original, name, entry) for name, entry in calls.items()}
        super().__init__(original, {"signatures": _Signatures(original), **methods})

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if "__call__" in vars(self):
            return vars(self)["__call__"](*args, **kwargs)
        reason = "the loaded object's own call is not the signature that was tuned"
        self._lazy_original.replacement.report("fell back", reason)
        return self._real()(*args, **kwargs)


def install(importer: Importer, replacement: Replacement) -> None:
    def wrap(load: Function) -> Function:
        def loading(*args: Any, **kwargs: Any) -> Any:
            is_eager = tensorflow().executing_eagerly()
            if is_eager and replacement.takes_over(argument(args, kwargs, 0, "export_dir")):
                return _Loaded(LazyOriginal(replacement, later(load, args, kwargs, "export_dir")))
            return load(*args, **kwargs)

        return loading

    importer.wrap(targets.SAVED_MODEL_LOAD, wrap)
