"""Amounts in a config, with the units that people write them in."""

from typing import Dict

from jetbench.measure.settings import LONGEST_S
from jetbench.suite.yaml_values import Value

_SECONDS = {
    "ms": 0.001,
    **dict.fromkeys(("", "s", "sec", "second", "seconds"), 1.0),
    **dict.fromkeys(("m", "min", "minute", "minutes"), 60.0),
    **dict.fromkeys(("h", "hour", "hours"), 3600.0),
}
# By the ending of a metric's name. Without a unit, a number is in the metric's own.
_OF_METRICS: Dict[str, Dict[str, float]] = {
    "_per_s": {"/s": 1, "fps": 1},
    "_s": _SECONDS,
    "_ms": {"ms": 1, "s": 1000, "us": 0.001},
    "_mib": {"mib": 1, "gib": 1024, "mb": 1e6 / 2**20, "gb": 1e9 / 2**20},
    "_mw": {"mw": 1, "w": 1000},
    "_mj": {"mj": 1, "j": 1000},
    "_pct": {"%": 1},
    "_c": {"c": 1, "\u00b0c": 1},
}
_LARGEST_LIMIT = 1e9
_LARGEST_PERCENT = 1000


def seconds(value: Value) -> float:
    return value.amount(_SECONDS, "a time, such as 90s, 10min or 1.5h", LONGEST_S)


def some_seconds(value: Value) -> float:
    if not seconds(value):
        raise value.mistake("Give a time above 0.")
    return seconds(value)


def share(value: Value) -> float:
    """The sign is required, since a bare 0.5 could be half or half a percent."""
    return value.amount({"%": 1}, "a percentage with its sign, such as 5%", _LARGEST_PERCENT) / 100


def in_unit_of(metric: str, value: Value) -> float:
    units = next(units for ending, units in _OF_METRICS.items() if metric.endswith(ending))
    example = f"a number, with or without a unit ({', '.join(filter(None, units))})"
    return value.amount({**units, "": 1}, example, _LARGEST_LIMIT)
