"""Finds where a series of runs moved to another level."""

import itertools
import math
import statistics
from typing import List, NamedTuple, Sequence

_SMALLEST_STEP = math.log(1.05)
_MEDIAN_CHANGE = 0.954  # Between two draws of a normal variable, in its standard deviations.
_LEAST_NOISE = 0.01
_LEAST_NOISE_OF_ONE_RUN = 0.2  # Divided by the count: a few runs can agree by luck.
_SPIKE_IN_NOISES = 3


class Step(NamedTuple):
    start: int  # The index of the first value at the new level.
    ratio: float  # The new level over the one before.


def find_steps(values: Sequence[float]) -> List[Step]:
    """`values` are positive. One odd run between two ordinary ones is no step."""
    logs = [math.log(value) for value in values]
    if len(logs) < 3:
        return []
    changes = [abs(later - earlier) for earlier, later in zip(logs, logs[1:])]
    noise = max(
        statistics.median_low(changes) / _MEDIAN_CHANGE,
        _LEAST_NOISE,
        _LEAST_NOISE_OF_ONE_RUN / len(logs),
    )
    # Schwarz's criterion asks for 2 ln n. The rest allows for a noise that is only estimated.
    penalty = (3 * math.log(len(logs)) + 12) * noise**2
    edges = _best_partition(_without_spikes(logs, noise), penalty)
    levels = [statistics.median(logs[start:end]) for start, end in zip(edges, edges[1:])]
    return [
        Step(start, math.exp(after - before))
        for start, before, after in zip(edges[1:], levels, levels[1:])
        if abs(after - before) >= _SMALLEST_STEP
    ]


def _without_spikes(logs: Sequence[float], noise: float) -> List[float]:
    calm = list(logs)
    for index in range(1, len(logs) - 1):
        middle = statistics.median(logs[index - 1 : index + 2])
        if abs(logs[index] - middle) > _SPIKE_IN_NOISES * noise:
            calm[index] = middle
    return calm


def _best_partition(logs: Sequence[float], penalty: float) -> List[int]:
    """The edges of the level stretches that fit best, when each stretch costs `penalty`."""
    sums = [0.0, *itertools.accumulate(logs)]
    costs, last_starts = [0.0], [0]
    for end in range(1, len(sums)):
        cost, start = min(
            (costs[start] - (sums[end] - sums[start]) ** 2 / (end - start), start)
            for start in range(end)
        )
        costs.append(cost + penalty)
        last_starts.append(start)
    edges = [len(logs)]
    while edges[0]:
        edges.insert(0, last_starts[edges[0]])
    return edges
