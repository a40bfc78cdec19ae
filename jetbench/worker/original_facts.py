"""What a drop-in must know of a model in order to stand in for it without loading it."""

import contextlib
import json
from typing import Any, Collection, Dict, Iterator, List, Tuple

import numpy as np

from .drop_in.nests import Nest, nest_of, packed
from .runtimes.base import Arrays, choose_signature

_KERAS_ATTRIBUTES = ("name", "input_shape", "output_shape", "input_names", "output_names")
_SAVED_METHODS = ("__call__", "serve")
_TOLERANCE = 1e-3  # The same ops, run eagerly or in another graph.


def original_facts(
    model: Any, settings: Dict[str, Any], feed: Arrays, kept: Collection[str]
) -> Dict[str, Any]:
    """`kept` names the outputs that the tuned folder has."""
    expected = {name: np.asarray(array) for name, array in model(feed).items()}
    keras, loaded = getattr(model, "keras", None), getattr(model, "loaded", None)
    signatures = getattr(model, "signature_names", [])
    attributes = {}
    for name in _KERAS_ATTRIBUTES if keras is not None else ():
        with contextlib.suppress(AttributeError, ValueError, RuntimeError, TypeError):
            if "{" not in json.dumps(getattr(keras, name)):  # A dict is left to the original.
                attributes[name] = getattr(keras, name)
    calls = _saved_calls(loaded, feed, expected)
    if keras is not None:
        calls = _keras_calls(model, feed, expected)
    return {
        "inputs": [dict(spec._asdict()) for spec in model.inputs],
        "outputs": [dict(spec._asdict()) for spec in model.outputs if spec.name in kept],
        "dropped_outputs": sorted(set(expected) - set(kept)),
        "signatures": signatures,
        "signature": signatures and choose_signature(signatures, settings["signature"]),
        "attributes": attributes,
        "calls": dict(_with_only(kept, calls)),
        "has_state": hasattr(model, "remembers") and model.remembers(feed),
    }


def _with_only(
    kept: Collection[str], calls: Iterator[Tuple[str, Any]]
) -> Iterator[Tuple[str, Any]]:
    """A dict can do without an output. In a list, the others would change their places."""
    for method, entry in calls:
        gives = entry["gives"]
        if isinstance(gives, dict) and "dict" in gives:
            parts = gives["dict"].items()
            gives = {"dict": {k: n for k, n in parts if not isinstance(n, str) or n in kept}}
        with contextlib.suppress(KeyError):
            packed(gives, dict.fromkeys(kept))
            yield method, {**entry, "gives": gives}


def _keras_calls(model: Any, feed: Arrays, expected: Arrays) -> Iterator[Tuple[str, Any]]:
    with contextlib.suppress(Exception):  # Then there is no drop-in, and tuning goes on.
        takes = nest_of(model.packed([spec.name for spec in model.inputs]), lambda name, _: name)
        yield "__call__", _entry(model.keras, takes, feed, expected)


def _saved_calls(loaded: Any, feed: Arrays, expected: Arrays) -> Iterator[Tuple[str, Any]]:
    """The file does not say how its methods take their inputs, so the usual ways are tried."""
    names = sorted(feed)
    ways: List[Nest] = [*names[:1]] if len(names) == 1 else [{"list": names}]
    for method in filter(lambda name: hasattr(loaded, name), _SAVED_METHODS):
        for takes in [*ways, {"dict": dict(zip(names, names))}]:
            with contextlib.suppress(Exception):
                yield method, _entry(getattr(loaded, method), takes, feed, expected)
                break


def _entry(function: Any, takes: Nest, feed: Arrays, expected: Arrays) -> Dict[str, Nest]:
    """Raises unless each of the function's outputs is, by its values, one of the model's."""
    import tensorflow as tf

    unused = dict(expected)

    def name_of(tensor: Any, key: str) -> str:
        alike = [name for name, array in unused.items() if _is_same(tensor.numpy(), array)]
        name = key if key in alike else min(alike, key=list(expected).index)
        del unused[name]
        return name

    results = function(packed(takes, {name: tf.constant(each) for name, each in feed.items()}))
    return {"takes": takes, "gives": nest_of(results, name_of)}


def _is_same(found: Any, expected: Any) -> bool:
    found = np.asarray(found)
    if (found.shape, found.dtype) != (expected.shape, expected.dtype):
        return False
    if found.dtype.kind != "f":
        return bool(np.array_equal(found, expected))
    return bool(np.allclose(found, expected, 0, _TOLERANCE * np.abs(expected).max(initial=0)))
