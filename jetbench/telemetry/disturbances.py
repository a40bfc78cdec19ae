"""Watches for what spoils a measurement: throttling, over-current, swapping, other programs."""

import os
import re
import time
from collections import Counter, defaultdict
from typing import Dict, List, NamedTuple, Tuple

from jetbench.board.root import Root
from jetbench.board.sensors import rails, thermal
from jetbench.record.types.telemetry import BusyProcess, Events, Swapping
from jetbench.telemetry.processes import OtherProcesses

KINDS = ("throttling", "over_current", "swap", "busy_processes")

_COUNTERS_EVERY_S = 0.5
_PROCESSES_EVERY_S = 2.0  # This reads a file for every process.
_BUSY_CORE_SHARE = 0.2  # A desktop session and sshd stay below this.
_LEAST_BUSY_S = 0.1  # CPU time comes in ticks of 0.01 s, and one or two mean nothing.
_NAMES_KEPT = 5
_PAGE_MIB = os.sysconf("SC_PAGE_SIZE") / 2**20
_MOST_SPANS = 2048  # Beyond this the older half is merged in pairs.
_SWAPPED_PAGES = re.compile(r"^pswp(in|out) (\d+)$", re.MULTILINE)


class _Span(NamedTuple):
    start: float
    end: float
    amounts: Dict[str, float]  # Seconds, events or pages, by name.


class Disturbances:
    def __init__(self, root: Root) -> None:
        self._root = root
        self._throttlers = thermal.find_throttlers(root)
        self._alarm_files = rails.find_over_current_counters(root)
        self._processes = OtherProcesses(root)
        self._counts: Dict[Tuple[str, str], int] = {}
        self._spans: Dict[str, List[_Span]] = {kind: [] for kind in KINDS}
        self._counters_read = self._processes_read = time.monotonic()
        self.poll(even_if_early=True)

    def poll(self, even_if_early: bool = False) -> None:
        now = time.monotonic()
        if even_if_early or now - self._counters_read >= _COUNTERS_EVERY_S:
            self._read_counters(self._counters_read, now)
            self._counters_read = now
        if even_if_early or now - self._processes_read >= _PROCESSES_EVERY_S:
            busiest = _largest(self._processes.cpu_seconds())
            self._keep("busy_processes", _Span(self._processes_read, now, busiest))
            self._processes_read = now

    def between(self, start: float, end: float) -> Events:
        if end <= start:
            return {}
        self.poll(even_if_early=end > min(self._counters_read, self._processes_read))
        throttled, alarms, pages, cpu = (self._total(kind, start, end) for kind in KINDS)
        events: Events = {}
        if throttled:
            seconds = round(max(throttled.values()), 2)
            events["throttling"] = {"devices": sorted(throttled), "seconds": seconds}
        if alarms:
            events["over_current"] = {name: round(count) for name, count in alarms.items()}
        if pages:
            came, went = (round(pages[way] * _PAGE_MIB, 3) for way in ("in", "out"))
            events["swap"] = Swapping(in_mib=came, out_mib=went, window_s=round(end - start, 3))
        busy = [
            BusyProcess(name=name, cpu_pct=round(100 * seconds / (end - start)))
            for name, seconds in _largest(cpu).items()
            if seconds >= max(_LEAST_BUSY_S, _BUSY_CORE_SHARE * (end - start))
        ]
        return {**events, "busy_processes": busy} if busy else events

    def was_throttled(self, start: float, end: float) -> bool:
        return bool(self._total("throttling", start, end))

    def unknown(self) -> Dict[str, str]:
        """Why each kind that cannot be seen here cannot."""
        counted = {kind for kind, _ in self._counts}
        reasons = {
            "throttling": (self._throttlers, "sysfs shows no cooling device that lowers a clock"),
            "over_current": ("over_current" in counted, "the board shows no over-current counters"),
            "swap": ("swap" in counted, "/proc/vmstat shows no swap counters"),
            "busy_processes": (self._root.glob("/proc/[0-9]*"), "/proc shows no processes"),
        }
        return {kind: reason for kind, (visible, reason) in reasons.items() if not visible}

    def _read_counters(self, start: float, end: float) -> None:
        active = thermal.read_throttlers(self._root, self._throttlers)
        self._keep("throttling", _Span(start, end, dict.fromkeys(active, end - start)))
        swapped = _SWAPPED_PAGES.findall(self._root.read("/proc/vmstat") or "")
        for kind, counts in (
            ("over_current", rails.read_counters(self._root, self._alarm_files)),
            ("swap", {way: int(pages) for way, pages in swapped}),
        ):
            rises = {n: count - self._counts.get((kind, n), count) for n, count in counts.items()}
            self._counts.update({(kind, name): count for name, count in counts.items()})
            self._keep(kind, _Span(start, end, {n: rise for n, rise in rises.items() if rise > 0}))

    def _keep(self, kind: str, span: _Span) -> None:
        spans, half = self._spans[kind], _MOST_SPANS // 2
        if span.amounts and span.end > span.start:
            spans.append(span)
        if len(spans) > _MOST_SPANS:
            spans[:half] = map(_joined, spans[:half:2], spans[1:half:2])

    def _total(self, kind: str, start: float, end: float) -> Dict[str, float]:
        """A span across the window's edge counts by its share; an alarm cannot be split."""
        total: Dict[str, float] = defaultdict(float)
        for span in self._spans[kind]:
            share = (min(end, span.end) - max(start, span.start)) / (span.end - span.start)
            for name, amount in span.amounts.items() if share > 0 else ():
                total[name] += amount if kind == "over_current" else amount * share
        return total


def _joined(first: _Span, second: _Span) -> _Span:
    amounts = Counter(first.amounts) + Counter(second.amounts)
    return _Span(first.start, second.end, _largest(dict(amounts), 2 * _NAMES_KEPT))


def _largest(amounts: Dict[str, float], count: int = _NAMES_KEPT) -> Dict[str, float]:
    return dict(sorted(amounts.items(), key=lambda item: -item[1])[:count])
