"""The time that tuning may take."""

import contextlib
from typing import Iterator

from jetbench.measure.workers import Clock, Workers

_SCREENING_SHARE = 0.7  # The rest is kept for measuring the finalists.


class OutOfTime(Exception):
    """The time for screening is spent."""


class Budget:
    def __init__(self, clock: Clock, total_s: float) -> None:
        self._clock = clock
        self._total_s = total_s

    @property
    def left_s(self) -> float:
        return self._total_s - self._clock.elapsed_s

    @property
    def _screening_left_s(self) -> float:
        return self.left_s - self._total_s * (1 - _SCREENING_SHARE)

    def require_time(self) -> None:
        if self._screening_left_s <= 0:
            raise OutOfTime

    @contextlib.contextmanager
    def limiting(self, workers: Workers) -> Iterator[None]:
        """Within, a worker times out when the time for screening ends."""
        self.require_time()
        usual_s = workers.timeout_s
        workers.timeout_s = min(usual_s, self._screening_left_s)
        try:
            yield
        finally:
            workers.timeout_s = usual_s
