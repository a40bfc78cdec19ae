"""Long series, in as many points as a chart can show."""

import math
from typing import Iterator, List, Sequence, Tuple

MOST_POINTS = 240  # About one to three pixels.

XY = Tuple[float, float]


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
