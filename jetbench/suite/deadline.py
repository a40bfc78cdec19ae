"""Ends the measuring when the suite's time is up, even in the middle of a trial."""

import math
import time
from typing import Optional

from jetbench.measure.observer import Observer
from jetbench.record import Record


class DeadlinePassed(Exception):
    """The worker is gone by the time that this is caught."""


class Deadline(Observer):
    """Stands between the trials and the caller's observer, since that hears every tick."""

    def __init__(self, observer: Observer, seconds: Optional[float]) -> None:
        self._observer = observer
        self._started = time.monotonic()
        self._seconds = seconds or math.inf

    def progress(self, activity: str, elapsed_s: float, expected_s: Optional[float]) -> None:
        if time.monotonic() - self._started > self._seconds:
            raise DeadlinePassed
        self._observer.progress(activity, elapsed_s, expected_s)

    def output(self, chunk: bytes) -> None:
        self._observer.output(chunk)

    def provisional(self, record: Record) -> None:
        self._observer.provisional(record)
