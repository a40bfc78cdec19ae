"""An object in the place of a TensorFlow model, which is loaded only once the program needs it."""

import os
import sys
from _thread import RLock
from typing import Any, Callable, Dict, List

from ..hooks.patching import argument
from .nests import Nest, packed
from .replacement import Arrays, CannotServe, Replacement

# What inspect and TensorFlow ask of anything that can be called, and no model has.
_PROBES = ("__", "_tf_", "_partialmethod", "func_", "_is_coroutine")


def later(load: Callable[..., Any], args: Any, kwargs: Any, name: str) -> Callable[[], Any]:
    """The same load from an absolute path, since the program may change its folder meanwhile."""
    path = os.path.abspath(argument(args, kwargs, 0, name))
    others = {key: value for key, value in kwargs.items() if key != name}
    return lambda: load(path, *args[1:], **others)


class LazyOriginal:
    """Once the program has reached into it, it is served only while its weights are the same."""

    def __init__(self, replacement: Replacement, load: Callable[[], Any]) -> None:
        self.replacement = replacement
        self.on_load: List[Callable[[Any], Any]] = []
        self._load, self._lock = load, RLock()
        self._model: Any = None
        self._fingerprint: Any = None
        self._was_reached = self._has_changed = False

    @property
    def is_loaded(self) -> bool:
        return self._model is not None

    def get(self, why: str, may_change: bool = False) -> Any:
        with self._lock:
            if self._model is None:
                self.replacement.report("loaded", why)
                with self.replacement.inside(), tensorflow().init_scope():
                    self._model = self._load()
                    for step in self.on_load:
                        step(self._model)
            if may_change and self._fingerprint is None:
                self._fingerprint = _fingerprint(self._model)
            self._was_reached = self._was_reached or may_change
        return self._model

    def require_unchanged(self) -> None:
        if self._was_reached and not self._has_changed:
            self._was_reached = False
            self._has_changed = _fingerprint(self._model) != self._fingerprint
        if self._has_changed:
            raise CannotServe("the program changed the model's weights")


def _fingerprint(model: Any) -> List[int]:
    with tensorflow().init_scope():
        return [hash(each.numpy().tobytes()) for each in getattr(model, "variables", ())]


def tensorflow() -> Any:
    return sys.modules["tensorflow"]


class StandIn:
    """`known` holds the attributes that need no original."""

    autograph_info__ = None  # Or tf.function would rewrite its source.

    def __init__(
        self,
        original: LazyOriginal,
        known: Dict[str, Any],
        part: Callable[[Any], Any] = lambda m: m,
    ) -> None:
        vars(self).update(known, _lazy_original=original, _part_of_original=part)

    def _real(self, why: str = "a call that the folder could not serve") -> Any:
        return self._part_of_original(self._lazy_original.get(why))

    def _call_entry(self, feed_of: Callable[[], Dict[str, Any]], args: Any, kwargs: Any) -> Any:
        """For one whose `_entry` says how it packs its inputs and outputs."""
        return call_on_tensors(
            self._lazy_original,
            feed_of,
            lambda outputs: packed(self._entry["gives"], outputs),
            lambda: self._real()(*args, **kwargs),
            lambda arrays: _original_outputs(self._real(), self._entry, arrays),
        )

    def _reached(self, name: str) -> Any:
        return self._part_of_original(self._lazy_original.get(f"`{name}`", may_change=True))

    def __getattr__(self, name: str) -> Any:
        if name.startswith(_PROBES):
            raise AttributeError(name)
        return getattr(self._reached(name), name)

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self._reached(name), name, value)
        vars(self)[name] = value

    def __reduce_ex__(self, protocol: Any) -> Any:
        return self._real("a copy").__reduce_ex__(protocol)


def call_on_tensors(
    original: LazyOriginal,
    feed_of: Callable[[], Dict[str, Any]],
    pack: Callable[[Arrays], Any],
    call_original: Callable[[], Any],
    original_on: Callable[[Arrays], Arrays],
) -> Any:
    """Tensors in, tensors out. Inside a tf.function, the folder becomes one op of the graph."""
    tf, replacement = tensorflow(), original.replacement

    def served(feed: Arrays) -> Arrays:
        original.require_unchanged()
        return replacement(feed)

    def eagerly() -> Any:
        _require_no_gradients()
        feed = {name: as_array(value) for name, value in feed_of().items()}
        return pack({name: tf.constant(array) for name, array in served(feed).items()})

    if tf.executing_eagerly():
        return replacement.answer(eagerly, call_original)
    try:
        tensors = {name: tf.convert_to_tensor(value) for name, value in feed_of().items()}
        _require_plain_graph(replacement, tensors)
    except (CannotServe, TypeError, ValueError) as reason:
        replacement.report("fell back", f"all through a traced function, since {reason}")
        return call_original()
    outputs = replacement.original["outputs"]

    def at_run_time(*arrays: Any) -> List[Any]:
        feed = dict(zip(tensors, arrays))
        results = replacement.answer(lambda: served(feed), lambda: original_on(feed))
        return [as_array(results[each["name"]]) for each in outputs]

    at_run_time.autograph_info__ = None  # type: ignore[attr-defined]
    types = [tf.as_dtype(each["dtype"]) for each in outputs]
    results = tf.numpy_function(at_run_time, list(tensors.values()), types)
    results = results if isinstance(results, list) else [results]
    for result, each in zip(results, outputs):
        result.set_shape(each["shape"])
    return pack({each["name"]: result for each, result in zip(outputs, results)})


def as_array(value: Any) -> Any:
    is_tensor = hasattr(value, "numpy")
    if not (is_tensor or type(value).__module__ == "numpy"):
        raise CannotServe(f"an input was a {type(value).__name__}")
    return sys.modules["numpy"].asarray(value.numpy() if is_tensor else value)


def _original_outputs(function: Any, entry: Dict[str, Nest], feed: Arrays) -> Arrays:
    """By the folder's names, from a function that packs its inputs and outputs as `entry` says."""
    tf = tensorflow()
    results = function(packed(entry["takes"], {k: tf.constant(each) for k, each in feed.items()}))
    if isinstance(results, dict):
        results = {key: results[key] for key in entry["gives"]["dict"]}
    return dict(zip(tf.nest.flatten(entry["gives"]), tf.nest.flatten(results)))


def _require_no_gradients() -> None:
    if not sys.modules["tensorflow.python.pywrap_tfe"].TFE_Py_TapeSetIsEmpty():
        raise CannotServe("gradients were being recorded")


def _require_plain_graph(replacement: Replacement, tensors: Dict[str, Any]) -> None:
    graph = tensorflow().compat.v1.get_default_graph()
    _require_no_gradients()
    if sys.modules["tensorflow.python.ops.control_flow_util"].GraphOrParentsInXlaContext(graph):
        raise CannotServe("XLA compiles it")
    if sys.modules["tensorflow.python.saved_model.save_context"].in_save_context():
        raise CannotServe("it is being saved")
    if all(each.shape.rank is not None for each in tensors.values()):
        replacement.require_shapes({name: each.shape.as_list() for name, each in tensors.items()})
