"""Axes with round numbers, and long series in as many points as a chart can show."""

import math
import time
from typing import Iterable, Iterator, List, Sequence, Tuple

from jetbench.report.html.parts import Axis

_DAY_S = 86400
# The shortest span that is counted in each, its seconds and its name.
_TIME_UNITS = ((3 * 3600, 3600, "h"), (5 * 60, 60, "min"), (0, 1, "s"))
MOST_POINTS = 240  # About one to three pixels.

XY = Tuple[float, float]


def round_values(low: float, high: float, steps: int) -> List[float]:
    """Multiples of 1, 2, 2.5 or 5 times a power of ten that enclose the span in about `steps`."""
    least = (high - low) / steps
    power = 10.0 ** math.floor(math.log10(least))
    step = next(factor * power for factor in (1, 2, 2.5, 5, 10) if factor * power >= least * 0.999)
    return [count * step for count in range(math.floor(low / step), math.ceil(high / step) + 1)]


def value_axis(values: Iterable[float], from_zero: bool = True, steps: int = 4) -> Axis:
    listed = list(values)
    if not all(map(math.isfinite, listed)):
        raise ValueError("a value is not a finite number")
    low, high = min(listed + [0] * from_zero), max(listed)
    if math.isclose(low, high, rel_tol=1e-3):
        high = low + (abs(low) / 10 or 1)
    marks = round_values(low, high, steps)
    return Axis(marks[0], marks[-1], [(mark, f"{mark:g}") for mark in marks])


def duration_axis(seconds: float) -> Axis:
    _, unit_s, unit = next(each for each in _TIME_UNITS if seconds >= each[0])
    marks = [mark for mark in round_values(0, seconds / unit_s, 7) if mark * unit_s <= seconds]
    return Axis(0, seconds, [(mark * unit_s, f"{mark:g} {unit}") for mark in marks])


def date_axis(first: float, last: float) -> Axis:
    """From seconds since 1970, in UTC as records are."""
    span = max(last - first, 1)
    form = "%Y-%m-%d" if span > 4 * _DAY_S else "%m-%d %H:%M" if span > 300 else "%H:%M:%S"
    marks = [first + span * share for share in (0.1, 0.5, 0.9)]
    return Axis(first, first + span, [(at, time.strftime(form, time.gmtime(at))) for at in marks])


def merged(points: Sequence[XY]) -> List[XY]:
    """Keeps the lowest and the highest of each stretch, so that no spike is lost."""
    if len(points) <= MOST_POINTS:
        return list(points)
    return [point for stretch in _stretches(points) for point in _extremes(stretch)]


def merging_note(count: int) -> str:
    if count <= MOST_POINTS:
        return ""
    return f" Thinned from {count:,} points to the lowest and highest of each stretch."


def _stretches(points: Sequence[XY]) -> Iterator[Sequence[XY]]:
    size = math.ceil(2 * len(points) / MOST_POINTS)
    return (points[start : start + size] for start in range(0, len(points), size))


def _extremes(stretch: Sequence[XY]) -> List[XY]:
    return sorted({pick(stretch, key=lambda point: point[1]) for pick in (min, max)})
