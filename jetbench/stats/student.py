"""Student's t without SciPy, for verdicts that are needed while workers still need the memory."""

import functools
import math

_HALVINGS = 60  # Past a float's precision.


@functools.lru_cache(maxsize=1024)
def student_quantile(freedom: int, confidence: float) -> float:
    """The t for which the share `confidence` of the distribution lies between -t and t."""
    low, high = 0.0, math.pi / 2
    for _ in range(_HALVINGS):
        angle = (low + high) / 2
        low, high = (angle, high) if _share_within(angle, freedom) < confidence else (low, angle)
    return math.sqrt(freedom) * math.tan(high)


def _share_within(angle: float, freedom: int) -> float:
    """With t = sqrt(freedom) * tan(angle), the distribution is a finite series of cosines."""
    is_odd = freedom % 2
    term, series = math.cos(angle) if is_odd else 1.0, 0.0
    for power in range(is_odd, freedom - 1, 2):
        series += term
        term *= math.cos(angle) ** 2 * (power + 1) / (power + 2)
    share = math.sin(angle) * series
    return (angle + share) * 2 / math.pi if is_odd else share
