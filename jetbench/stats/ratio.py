"""How many times B is A, and the verdict. Noise scales with a timing, so all work is on logs."""

import math
import statistics
from typing import Iterable, List, Optional, Sequence

from jetbench.record import Metric
from jetbench.stats.nights import squares_about_mean
from jetbench.stats.student import student_quantile

VERDICTS = ("slower", "inconclusive", "faster", "same")  # Worst first.
FEWEST_TO_SHOW_NOISE = 3
_LARGEST_LOG = 700  # Beyond it exp() overflows, which two wild values can bring about.


def paired_ratio(a: Sequence[float], b: Sequence[float], confidence: float = 0.95) -> Metric:
    """For processes that alternated, so that drift cancels. One pair gives no interval."""
    logs = [log_b - log_a for log_a, log_b in zip(_logs(a), _logs(b))]
    mean = math.fsum(logs) / len(logs)
    if len(logs) < 2:
        return Metric(_exp(mean))
    error = math.sqrt(_variance_of_mean(logs))
    return _ratio(mean, student_quantile(len(logs) - 1, confidence) * error)


def unpaired_ratio(a: Sequence[float], b: Sequence[float], confidence: float = 0.95) -> Metric:
    """Welch's interval, for processes that ran apart. It takes two on each side."""
    logs_a, logs_b = _logs(a), _logs(b)
    mean = statistics.mean(logs_b) - statistics.mean(logs_a)
    if min(len(a), len(b)) < 2:
        return Metric(_exp(mean))
    variance_a, variance_b = _variance_of_mean(logs_a), _variance_of_mean(logs_b)
    variance = variance_a + variance_b
    if variance == 0:
        return _ratio(mean, 0)
    share_a = variance_a / variance
    freedom = 1 / (share_a**2 / (len(a) - 1) + (1 - share_a) ** 2 / (len(b) - 1))
    return _ratio(mean, student_quantile(freedom, confidence) * math.sqrt(variance))


def verdict_of(ratio: Metric, threshold: float) -> str:
    """For a ratio of costs, and a threshold such as 0.05. Swapping the sides mirrors it."""
    if ratio.low is None or ratio.high is None:
        return "inconclusive"
    most = 1 + threshold
    if ratio.low > most:
        return "slower"
    if ratio.high < 1 / most:
        return "faster"
    return "same" if 1 / most <= ratio.low and ratio.high <= most else "inconclusive"


def runs_to_decide(ratio: Metric, runs: int, threshold: float, most: int) -> Optional[int]:
    """How many would close an open verdict, if they left the ratio and its noise as they are."""
    if ratio.high is None or runs < FEWEST_TO_SHOW_NOISE:
        return None
    noise = math.log(ratio.high / ratio.value) * math.sqrt(runs) / student_quantile(runs - 1, 0.95)
    gap = abs(abs(math.log(ratio.value)) - math.log1p(threshold))
    while runs < most:
        runs = min(most, max(runs + 1, int(runs * 1.1)))
        if student_quantile(runs - 1, 0.95) * noise / math.sqrt(runs) < gap:
            return runs
    return None


def overall_verdict(verdicts: Iterable[str], of_none: str) -> str:
    """The worst. An open one may hide a slowdown, so no gain elsewhere outranks it."""
    given = set(verdicts)
    return next((verdict for verdict in VERDICTS if verdict in given), of_none)


def _logs(values: Sequence[float]) -> List[float]:
    if not values or min(values) <= 0:
        raise ValueError("A ratio needs at least one value on each side, and all above 0.")
    return [math.log(value) for value in values]


def _variance_of_mean(values: Sequence[float]) -> float:
    return squares_about_mean(values) / (len(values) - 1) / len(values)


def _ratio(log: float, margin: float) -> Metric:
    return Metric(_exp(log), _exp(log - margin), _exp(log + margin))


def _exp(log: float) -> float:
    return math.exp(max(-_LARGEST_LOG, min(_LARGEST_LOG, log)))
