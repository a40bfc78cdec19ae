"""Percentiles of the calls within one process."""

import math
from typing import Sequence


def percentile(ordered: Sequence[float], percent: float) -> float:
    """By nearest rank, so that it is always a latency that was seen."""
    return ordered[max(0, math.ceil(len(ordered) * percent / 100) - 1)]


def calls_needed(percent: float) -> int:
    """With fewer, not even the slowest call bounds the percentile with 95% confidence."""
    return math.ceil(math.log(0.025) / math.log(percent / 100))
