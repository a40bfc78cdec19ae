"""A night's processes as one level, and which nights make the baseline. All in logarithms."""

import math
import statistics
from typing import List, NamedTuple, Sequence

BASELINE_NIGHTS = 10
ASSUMED_PROCESS_SPREAD = 0.10  # Until some night has had enough processes to show it.
_TRIMMED_ONE_IN = 5  # From each end, so that a stalled process does not move the night.
# A night further than this from the baseline so far may be a regression that the young baseline
# cannot prove yet. Letting it in would hide that regression for good.
_JOINING_DISTANCE = math.log(1.10)
_JOINING_ERRORS = 2.5  # The distance, in standard errors, where the processes are noisier.


class Night(NamedTuple):
    level: float
    processes: int
    squares: float  # Over `freedom`, this estimates the variance of one process.
    freedom: int


def night_of(trials: Sequence[float]) -> Night:
    """The trimmed mean with Yuen's variance, from one positive figure for each process."""
    logs = sorted(map(math.log, trials))
    cut = len(logs) // _TRIMMED_ONE_IN
    kept = logs[cut : len(logs) - cut]
    winsorised = [kept[0]] * cut + kept + [kept[-1]] * cut
    squares = squares_about_mean(winsorised) * len(logs) / len(kept)
    return Night(sum(kept) / len(kept), len(logs), squares, len(kept) - 1)


def squares_about_mean(values: Sequence[float]) -> float:
    mean = sum(values) / len(values)
    return sum((value - mean) ** 2 for value in values)


def process_variance(nights: Sequence[Night], assumed_freedom: float) -> float:
    """Pooled over the nights, with the assumed spread counting as `assumed_freedom` processes."""
    freedom = assumed_freedom + sum(night.freedom for night in nights)
    squares = assumed_freedom * ASSUMED_PROCESS_SPREAD**2 + sum(night.squares for night in nights)
    return squares / freedom if freedom else 0


def joining(nights: Sequence[Night]) -> List[int]:
    """Which of these, oldest first, make the baseline: the first, and those that stay near it.

    It never rolls forward, so neither a creep nor a lasting regression can become the baseline.
    """
    joined: List[int] = []
    for index, night in enumerate(nights):
        if len(joined) < BASELINE_NIGHTS and _is_near(night, [nights[each] for each in joined]):
            joined.append(index)
    return joined


def _is_near(night: Night, baseline: Sequence[Night]) -> bool:
    if not baseline:
        return True
    share = 1 / night.processes + 1 / sum(each.processes for each in baseline)
    error = math.sqrt(process_variance([*baseline, night], 0) * share)
    distance = abs(night.level - statistics.median(each.level for each in baseline))
    return distance <= max(_JOINING_DISTANCE, _JOINING_ERRORS * error)
