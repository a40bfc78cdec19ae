"""Student's t. SciPy has it too, but would take memory that a worker on a small board needs."""

import functools
import itertools
import math

_HALVINGS = 55  # Past a float's precision.


@functools.lru_cache(maxsize=4096)
def student_quantile(freedom: float, confidence: float) -> float:
    """The t for which the share `confidence` of the distribution lies between -t and t."""
    low, high = 0.0, math.pi / 2  # t is sqrt(freedom) times the tangent of an angle between these.
    for _ in range(_HALVINGS):
        angle = (low + high) / 2
        within = _beta_share(math.sin(angle) ** 2, math.cos(angle) ** 2, 0.5, freedom / 2)
        low, high = (angle, high) if within < confidence else (low, angle)
    return math.sqrt(freedom) * math.tan(high)


def _beta_share(x: float, rest: float, a: float, b: float) -> float:
    """The regularised incomplete beta function, by its power series. `rest` is 1 - x."""
    if x > 0.5:  # The series is quick on the near side.
        return 1 - _beta_share(rest, x, b, a)
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    term = total = math.exp(a * math.log(x) + b * math.log(rest) - log_beta) / a
    if term == 0:  # Far out in one tail.
        return float(x > a / (a + b))
    for count in itertools.count():
        term *= x * (a + b + count) / (a + 1 + count)
        if total + term == total:
            break
        total += term
    return total
