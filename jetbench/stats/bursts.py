"""Figures from bursts that alternated. A row has one figure for each of the processes."""

import math
import statistics
from typing import List, Sequence

from jetbench.stats.nights import night_of

Rows = Sequence[Sequence[float]]


def levelled(rows: Rows) -> List[float]:
    """Each process's figure at the machine's median speed, whatever that did from row to row.

    For two, their ratio is the trimmed mean of the rows' ratios.
    """
    speeds = [math.exp(statistics.mean(map(math.log, row))) for row in rows]
    shares = ([figure / speed for figure, speed in zip(column, speeds)] for column in zip(*rows))
    return [statistics.median(speeds) * math.exp(night_of(each).level) for each in shares]


def is_sharp(rows: Rows, error: float, share_of_gap: float) -> bool:
    """Whether each ratio to the quickest is known to `error`, or to a share of how large it is."""
    figures = levelled(rows)
    best = figures.index(min(figures))
    ratios = (night_of([row[n] / row[best] for row in rows]) for n in range(len(figures)))
    return all(
        each.freedom > 0
        and math.sqrt(each.squares / each.freedom / each.processes)
        <= max(error, share_of_gap * each.level)
        for each in ratios
    )
