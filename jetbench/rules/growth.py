"""Whether a figure kept rising through a run."""

from typing import Sequence

DRIFT_PCT = 15  # Well beyond the few percent by which a busy machine wanders.
GROWTH_MIB = 16  # Allocators settle within a few MiB.


def ends_above_its_start(times: Sequence[float]) -> bool:
    """All of the last quarter is above all of the first."""
    quarter = len(times) // 4
    return quarter > 0 and min(times[-quarter:]) > max(times[:quarter])


def grows_throughout(sizes: Sequence[float], growth: float) -> bool:
    """A leak grows in every part of the run; a cache fills once."""
    marks = [sizes[(len(sizes) - 1) * part // 3] for part in range(4)]
    return all(later - sooner > growth / 10 for sooner, later in zip(marks, marks[1:]))
