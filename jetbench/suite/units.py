"""Amounts in a config, with the units that people write them in."""

from jetbench.measure.settings import LONGEST_S
from jetbench.record.units import SECONDS, unit_of
from jetbench.suite.yaml_values import Value

_LARGEST_LIMIT = 1e9
_LARGEST_PERCENT = 1000


def seconds(value: Value) -> float:
    return value.amount(SECONDS, "a time, such as 90s, 10min or 1.5h", LONGEST_S)


def some_seconds(value: Value) -> float:
    if not seconds(value):
        raise value.mistake("Give a time above 0.")
    return seconds(value)


def share(value: Value) -> float:
    """The sign is required, since a bare 0.5 could be half or half a percent."""
    return value.amount({"%": 1}, "a percentage with its sign, such as 5%", _LARGEST_PERCENT) / 100


def in_unit_of(metric: str, value: Value) -> float:
    """Without a unit, a number is in the metric's own."""
    units = unit_of(metric).spellings
    example = f"a number, with or without a unit ({', '.join(filter(None, units))})"
    return value.amount({**units, "": 1}, example, _LARGEST_LIMIT)
