"""95% intervals over independent processes, and percentiles of the calls within one."""

import math
import statistics
from typing import Sequence

from jetbench.record import Metric
from jetbench.stats.student import student_quantile


def mean_with_interval(
    values: Sequence[float], lowest: float = -math.inf, highest: float = math.inf
) -> Metric:
    """Student's interval, cut to what the quantity can be. One value has none."""
    mean = statistics.mean(values)
    if len(values) < 2:
        return Metric(mean)
    quantile = student_quantile(len(values) - 1, 0.95)
    margin = quantile * statistics.stdev(values) / math.sqrt(len(values))
    return Metric(mean, max(lowest, mean - margin), min(highest, mean + margin))


def percentile(ordered: Sequence[float], percent: float) -> float:
    """By nearest rank, so that it is always a latency that was seen."""
    return ordered[max(0, math.ceil(len(ordered) * percent / 100) - 1)]


def calls_needed(percent: float) -> int:
    """With fewer, not even the slowest call bounds the percentile with 95% confidence."""
    return math.ceil(math.log(0.025) / math.log(percent / 100))
