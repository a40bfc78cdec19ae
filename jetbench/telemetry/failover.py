"""Keeps samples coming: when a source fails, the next takes over, and the change is recorded."""

import time
from typing import Callable, List, Optional, Sequence

from jetbench.record.types.telemetry import Gap, Telemetry, UsedSource
from jetbench.telemetry.series import GAP_S
from jetbench.telemetry.sources.source import Reading, Source, SourceAbsent, SourceFailed

_MOST_GAPS = 100  # A board that stalls all day must not fill the record.


class Failover:
    def __init__(self, sources: Sequence[Source], log: Telemetry, began: float) -> None:
        """`log` is told what happens to the sources, in seconds since `began`."""
        self._waiting = list(sources)
        self._log, self._began = log, began
        self._entry: UsedSource = {}
        self._last_sample: Optional[float] = None
        self._lost_because: Optional[str] = None
        self.source: Optional[Source] = None

    def poll(self) -> List[Reading]:
        """New readings. The first call waits for a source to start."""
        readings = self._attempt(self.source.poll) if self.source else []
        while self._waiting and not self.source:
            self.source, self._entry = self._waiting.pop(0), {}
            readings = self._attempt(self.source.start)
        for moment, _ in readings:
            self._count(moment)
        return readings

    def stop(self) -> None:
        if self.source:
            self.source.stop()
        if self._lost_because and self._last_sample is not None:
            self._add_gap(self._last_sample, time.monotonic(), self._lost_because)
            self._lost_because = None

    def _attempt(self, step: Callable[[], List[Reading]]) -> List[Reading]:
        try:
            return step()
        except Exception as error:  # Whatever goes wrong with telemetry, the run goes on.
            self._drop_source(error)
            return []

    def _drop_source(self, error: Exception) -> None:
        assert self.source
        name, log = self.source.name, self._log
        self.source.stop()
        self.source = None
        reason = str(error) if isinstance(error, SourceFailed) else repr(error)
        if self._entry:
            self._lost_because = f"{name}: {reason}"
        else:
            log["unavailable"][name] = reason
        if name == log["requested"] or not isinstance(error, SourceAbsent):
            following = self._waiting[0].name if self._waiting else None
            at_s = self._at_s(time.monotonic())
            log["switches"].append({"at_s": at_s, "from": name, "to": following, "reason": reason})

    def _count(self, moment: float) -> None:
        assert self.source
        source, log = self.source, self._log
        if not self._entry:
            self._entry = {"name": source.name, "rate_hz": 1 / source.interval_s, **source.facts}
            self._entry.update({"from_s": self._at_s(moment), "samples": 0})
            log["sources"].append(self._entry)
        self._entry.update({"to_s": self._at_s(moment), "samples": self._entry["samples"] + 1})
        if self._last_sample is not None and (
            self._lost_because or moment - self._last_sample > GAP_S
        ):
            reason = self._lost_because or f"{source.name}: its samples came late"
            self._add_gap(self._last_sample, moment, reason)
        self._last_sample, self._lost_because = moment, None

    def _at_s(self, moment: float) -> float:
        return round(moment - self._began, 2)

    def _add_gap(self, start: float, end: float, reason: str) -> None:
        if len(self._log["gaps"]) < _MOST_GAPS:
            seconds = round(max(0.0, end - start), 2)
            self._log["gaps"].append(Gap(at_s=self._at_s(start), seconds=seconds, reason=reason))
