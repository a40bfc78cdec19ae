"""The common part of sources whose samples come from another process."""

import abc
import time
from typing import List, Optional

from jetbench.telemetry.sources.child import Child
from jetbench.telemetry.sources.source import Reading, Source, SourceFailed

_ANSWER_LIMIT_S = 6.0  # A Nano needs a second or two to start Python and import a library.
_SILENCE_LIMIT_S = 3.0


class Stream(Source):
    _child: Optional[Child] = None
    _deadline = 0.0

    @abc.abstractmethod
    def parse(self, line: str) -> Optional[Reading]:
        """None for a line that is not a sample."""

    def follow(self, child: Child) -> List[Reading]:
        """Take samples from this process from now on, and wait for the first."""
        self._child = child
        self.allow(_ANSWER_LIMIT_S)
        readings: List[Reading] = []
        while not readings:
            readings = self._read(wait_s=0.1)
        return readings

    def allow(self, seconds: float) -> None:
        """Set how long the process may now stay silent."""
        self._allowed_s = seconds
        self._deadline = time.monotonic() + seconds

    def poll(self) -> List[Reading]:
        return self._read(wait_s=0)

    def stop(self) -> None:
        if self._child:
            self._child.stop()

    def _read(self, wait_s: float) -> List[Reading]:
        assert self._child
        readings = list(filter(None, map(self.parse, self._child.lines(wait_s))))
        if readings:
            self._child.forget_last_line()
            self.allow(_SILENCE_LIMIT_S)
        elif time.monotonic() > self._deadline:
            raise SourceFailed(f"it gave no sample for {self._allowed_s:g} s")
        return readings
