"""A ratio that may be looked at while its pairs come in.

Stopping at the first 95% interval that decides would be wrong far more often than 1 time in 20.
So the 5% is shared out: a little to each early look, and the rest to the last.
"""

from typing import List, Optional

from jetbench.record import Metric
from jetbench.stats.ratio import paired_ratio, verdict_of

LOOKS = (4, 8, 12, 20, 32)  # Even, so that each side has gone first equally often.
MOST_PAIRS = 64  # Past this the interval narrows too slowly to be worth the wait.
_ERROR = 0.05
_ERROR_OF_A_LOOK = 0.005


class RatioSequence:
    """With no threshold there are no early looks, for a count that was fixed beforehand."""

    def __init__(self, threshold: Optional[float]) -> None:
        self.a: List[float] = []
        self.b: List[float] = []
        self.is_decided = False
        self._threshold = threshold
        self._confidence = 1 - _ERROR

    def add(self, a: float, b: float) -> None:
        self.a.append(a)
        self.b.append(b)
        if self._threshold is None or len(self.a) not in LOOKS:
            return
        early = paired_ratio(self.a, self.b, 1 - _ERROR_OF_A_LOOK)
        self.is_decided = verdict_of(early, self._threshold) != "inconclusive"
        if self.is_decided:
            self._confidence = 1 - _ERROR_OF_A_LOOK
        else:
            self._confidence += _ERROR_OF_A_LOOK

    def ratio(self) -> Metric:
        """B over A. The interval holds the truth at least 95% of the time, wherever it stopped."""
        return paired_ratio(self.a, self.b, self._confidence)
