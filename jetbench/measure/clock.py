"""The time that a command has taken, and how long it is expected to take in all."""

import math
import time
from typing import Optional

from jetbench.measure.observer import Observer


class DeadlinePassed(Exception):
    """The worker is gone by the time that this is caught."""


class Clock:
    def __init__(self, observer: Observer) -> None:
        self.observer = observer
        self.expected_s: Optional[float] = None
        self.deadline_s = math.inf
        self._started = time.monotonic()

    @property
    def elapsed_s(self) -> float:
        return time.monotonic() - self._started

    def show(self, activity: str) -> None:
        """Called several times a second, so that a deadline ends even a trial."""
        if self.elapsed_s > self.deadline_s:
            raise DeadlinePassed
        self.observer.progress(activity, self.elapsed_s, self.expected_s)
