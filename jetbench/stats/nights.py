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
_JOINING_CHANGES = 3.5  # The distance, in typical nightly changes, where the nights are noisier.
_FEWEST_TYPICAL = 4
# A change from one night to the next is a step, not noise, beyond either of these.
_STEP = math.log(1.5)
_STEP_IN_MEDIANS = 5
_FALSE_START = math.log(1.25)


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
    changes = ordinary_changes(nights)
    typical = statistics.median(changes) if len(changes) >= _FEWEST_TYPICAL else 0
    reach = max(_JOINING_DISTANCE, _JOINING_CHANGES * typical)
    joined: List[int] = []
    for index in range(1 if _is_false_start(nights) else 0, len(nights)):
        baseline = [nights[each] for each in joined]
        if len(joined) < BASELINE_NIGHTS and _is_near(nights[index], baseline, reach):
            joined.append(index)
    return joined


def ordinary_changes(nights: Sequence[Night]) -> List[float]:
    """From night to night, so that a step or a creep among them is not taken for spread."""
    changes = [abs(later.level - night.level) for night, later in zip(nights, nights[1:])]
    if len(changes) < 2:  # One alone may as well be a step.
        return []
    limit = min(_STEP, _STEP_IN_MEDIANS * statistics.median_low(changes))
    return [change for change in changes if change <= limit]


def _is_false_start(nights: Sequence[Night]) -> bool:
    """A first night far slower than the next two would hide every regression up to its level."""
    return len(nights) > 2 and nights[0].level - max(n.level for n in nights[1:3]) > _FALSE_START


def _is_near(night: Night, baseline: Sequence[Night], reach: float) -> bool:
    if not baseline:
        return True
    share = 1 / night.processes + 1 / sum(each.processes for each in baseline)
    error = math.sqrt(process_variance([*baseline, night], 0) * share)
    distance = abs(night.level - statistics.median(each.level for each in baseline))
    return distance <= max(reach, _JOINING_ERRORS * error)
