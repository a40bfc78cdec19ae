"""How a model's inputs and outputs are packed, as JSON: a name, or {"list"|"tuple"|"dict": ...}."""

from typing import Any, Callable, Dict

from .replacement import CannotServe

Nest = Any
_SEQUENCES = {"list": list, "tuple": tuple}


def nest_of(value: Any, name_of: Callable[[Any, str], str], key: str = "") -> Nest:
    """`name_of` gets each leaf, and its key where it is in a dict."""
    if isinstance(value, dict):
        return {"dict": {name: nest_of(each, name_of, name) for name, each in value.items()}}
    if isinstance(value, (list, tuple)) and not hasattr(value, "_fields"):
        kind = "list" if isinstance(value, list) else "tuple"
        return {kind: [nest_of(each, name_of) for each in value]}
    return name_of(value, key)


def packed(nest: Nest, values: Dict[str, Any]) -> Any:
    if isinstance(nest, str):
        return values[nest]
    [(kind, parts)] = nest.items()
    if kind == "dict":
        return {key: packed(part, values) for key, part in parts.items()}
    return _SEQUENCES[kind](packed(part, values) for part in parts)


def unpacked(nest: Nest, given: Any) -> Dict[str, Any]:
    """As Keras does, it takes a lone input in a list, and any inputs in a dict by their names."""
    parts = [nest] if isinstance(nest, str) else next(iter(nest.values()))
    if isinstance(given, dict):
        names = parts if isinstance(parts, dict) else {str(part): part for part in parts}
        pairs = [(names[key], given[key]) for key in names] if set(names) == set(given) else []
    else:
        values = given if isinstance(given, (list, tuple)) else [given]
        is_alike = isinstance(parts, list) and len(parts) == len(values)
        pairs = list(zip(parts, values)) if is_alike else []
    if not pairs or not all(hasattr(value, "shape") for _, value in pairs):
        raise CannotServe("the inputs were not arrays, packed as the model's are")
    return dict(pairs)
