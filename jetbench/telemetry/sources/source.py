"""What a source of samples must do."""

import abc
from typing import List, Tuple

from jetbench.board.root import Root
from jetbench.record.types.telemetry import UsedSource
from jetbench.telemetry.sample import Sample

Reading = Tuple[float, Sample]  # The time is on the `time.monotonic` clock.


class SourceFailed(Exception):
    """The source gives no more samples; the message says why."""


class SourceAbsent(SourceFailed):
    """This machine has no such source, which is nothing to worry about."""


class Source(abc.ABC):
    name: str
    interval_s: float

    def __init__(self, root: Root, python: str) -> None:
        self.root = root
        self.python = python
        self.facts: UsedSource = {}  # What the record should say about it, such as a version.

    @abc.abstractmethod
    def start(self) -> List[Reading]:
        """Waits, for a limited time, for the first readings. Raises SourceFailed."""

    @abc.abstractmethod
    def poll(self) -> List[Reading]:
        """The readings since the last call, without waiting. Raises SourceFailed."""

    def why_missing(self, metric: str) -> str:
        return f"{self.name} does not report it here"

    def stop(self) -> None:
        """Safe to call at any time, and more than once."""
        return
