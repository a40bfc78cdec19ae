"""Holds JSON that someone else may have written against one of our types."""

from typing import Any, Collection, Dict, List, Tuple, Union

# The page says so where one of these is odd, which then costs only its chart.
_ONLY_CHARTED = (
    "timeline", "phase_times", "over_time", "warm_up_ms", "latency_quantiles_ms", "trace",
)  # fmt: skip


class Damaged(Exception):
    """The message says what is wrong."""


def parts_of(kind: Any) -> Tuple[Any, Tuple[Any, ...]]:
    """List[int] gives (list, (int,)), on Python 3.6 as on later ones."""
    origin: Any = getattr(kind, "__origin__", None)
    return {List: list, Dict: dict}.get(origin, origin), getattr(kind, "__args__", None) or ()


def check_type(value: Any, kind: Any, whole: Collection[type], place: str = "") -> None:
    """Raises Damaged. Keys may be added or left out, but for those that a type in `whole` needs."""
    origin, inner = parts_of(kind)
    if origin is Union:
        fitting = [each for each in inner if _is_of(value, each)]
        check_type(value, (fitting or inner)[0], whole, place)
    elif not _is_of(value, kind):
        raise Damaged(f"{place!r} has a value of the wrong type")
    elif hasattr(kind, "words") and value not in kind.words:
        raise Damaged(f"{place} is none of {', '.join(sorted(kind.words))}")
    elif origin is list:
        for index, item in enumerate(value):
            check_type(item, inner[0], whole, f"{place}[{index}]")
    elif origin is dict:
        for key, item in value.items():
            check_type(item, inner[1], whole, f"{place}.{key}")
    for key, of_key in getattr(kind, "key_types", {}).items():
        if key not in value and kind in whole and key in kind.required_keys:
            raise Damaged(f"{place or 'it'} has no {key!r}")
        if key in value and key not in _ONLY_CHARTED:
            check_type(value[key], of_key, whole, f"{place}.{key}".lstrip("."))


def _is_of(value: Any, kind: Any) -> bool:
    if hasattr(kind, "key_types") or hasattr(kind, "words"):
        return isinstance(value, str if hasattr(kind, "words") else dict)
    return kind is Any or type(value) in (
        (int, float) if kind is float else (parts_of(kind)[0] or kind,)
    )
