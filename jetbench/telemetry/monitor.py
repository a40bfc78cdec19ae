"""Samples in the background, and answers questions about any window of time."""

import copy
import os
import sys
import threading
import time
from typing import Dict, List, Optional, Set

from jetbench.board.root import Root
from jetbench.errors import InputError
from jetbench.record import kind_of
from jetbench.record.types.result import Moment
from jetbench.record.types.telemetry import Events, Telemetry
from jetbench.telemetry.disturbances import KINDS, Disturbances
from jetbench.telemetry.failover import Failover
from jetbench.telemetry.sample import METRICS
from jetbench.telemetry.series import Series
from jetbench.telemetry.sources import SOURCES

SOURCE_NAMES = ("auto", *SOURCES, "none")

# A rail's monitor averages for 0.43 s and then holds the result as long again.
_POWER_LAG_S = 1.0
MIN_POWER_WINDOW_S = _POWER_LAG_S + 2.0  # Leaves four of jtop's samples.
_TICK_S = SOURCES["sysfs"].interval_s


class Monitor:
    """A context manager. Windows are on the `time.monotonic` clock; ask during or after."""

    def __init__(self, root: Root, source: str = "auto", python: Optional[str] = None) -> None:
        if source not in SOURCE_NAMES:
            raise InputError(f"Telemetry is one of {', '.join(SOURCE_NAMES)}, not {source!r}.")
        self._root = root
        self._source = source
        self._python = python or sys.executable
        self._log = Telemetry(
            requested=source,
            sources=[],
            switches=[],
            gaps=[],
            unavailable={},
            cores=os.cpu_count() or 1,
            unknown={},
        )
        self._began = time.monotonic()
        self._series: Dict[str, Series] = {}
        self._board = self._gpu = self._first_working()
        self._from_gpu: Set[str] = set()
        self._disturbances: Optional[Disturbances] = None
        self._lock = threading.Lock()
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="telemetry", daemon=True)

    def __enter__(self) -> "Monitor":
        """Returns with the first sample taken."""
        if self._source == "none":
            return self
        first = {"auto": "jtop", "nvml": "sysfs"}.get(self._source, self._source)
        try:
            self._board = self._first_working(*dict.fromkeys([first, "sysfs"]))
            self._sample()
            if self._source == "nvml" or (self._root.live and "gpu_load_pct" not in self._series):
                self._gpu = self._first_working("nvml")
                self._sample()
            self._disturbances = Disturbances(self._root)
            self._thread.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        if self._thread.is_alive():
            self._thread.join()
        self._board.stop()
        self._gpu.stop()

    @property
    def measures_power(self) -> bool:
        return "power_mw" in self._series

    def summary(self, start: float, end: float) -> Dict[str, float]:
        """The figures measured in the window: peaks of heat and memory, means of the rest."""
        with self._lock:
            figures = {name: series.over(start, end) for name, series in self._series.items()}
        return {name: round(value, 3) for name, value in figures.items() if value is not None}

    def steady_power_mw(self, start: float, end: float) -> Optional[float]:
        """Mean power once the sensors have caught up; None if the window is short or broken."""
        with self._lock:
            power, settled = self._series.get("power_mw"), start + _POWER_LAG_S
            if power and end >= start + MIN_POWER_WINDOW_S and power.is_unbroken(settled, end):
                return power.over(settled, end)
        return None

    def events(self, start: float, end: float) -> Events:
        """What disturbed the window; empty if nothing did."""
        with self._lock:
            return self._disturbances.between(start, end) if self._disturbances else {}

    def timeline(self, start: float, end: float, points: int = 120) -> List[Moment]:
        """Summaries of equal parts of the window. `t_s` is a part's middle, from `start`."""
        step = (end - start) / points
        parts = [self._part(start + n * step, start + (n + 1) * step) for n in range(points)]
        return [{"t_s": round((n + 0.5) * step, 3), **part} for n, part in enumerate(parts) if part]

    def _part(self, start: float, end: float) -> Moment:
        figures: Moment = self.summary(start, end)
        with self._lock:
            if figures and self._disturbances and self._disturbances.was_throttled(start, end):
                figures["throttled"] = True
        return figures

    def describe(self) -> Telemetry:
        with self._lock:
            self._log["unknown"] = self._unknown()
            return copy.deepcopy(self._log)

    def _unknown(self) -> Dict[str, str]:
        if not self._disturbances:
            return dict.fromkeys([*METRICS, *KINDS], "telemetry was turned off")
        source = self._board.source
        unknown = {
            metric: source.why_missing(metric) if source else "no source could be read"
            for metric in METRICS
            if metric not in self._series
        }
        if "gpu_load_pct" in unknown and "nvml" in self._log["unavailable"]:
            unknown["gpu_load_pct"] += f"; NVML: {self._log['unavailable']['nvml']}"
        return {**unknown, **self._disturbances.unknown()}

    def _first_working(self, *names: str) -> Failover:
        return Failover(
            [SOURCES[name](self._root, self._python) for name in names], self._log, self._began
        )

    def _run(self) -> None:
        assert self._disturbances
        while not self._stopping.wait(_TICK_S - time.monotonic() % _TICK_S):
            with self._lock:
                self._sample()
                self._disturbances.poll()

    def _sample(self) -> None:
        for moment, sample in self._gpu.poll():
            figures = sample.metrics()
            self._from_gpu = {name for name in figures if name.startswith("gpu_")}
            self._keep(moment, figures, self._gpu)
        source_before, readings = self._board.source, self._board.poll()
        if self._board.source is not source_before and self.measures_power:
            self._series["power_mw"].interrupt()
        taken = self._from_gpu if self._gpu.source else set()
        for moment, sample in readings:
            figures = {name: value for name, value in sample.metrics().items() if name not in taken}
            self._keep(moment, figures, self._board)

    def _keep(self, moment: float, figures: Dict[str, float], sources: Failover) -> None:
        assert sources.source
        for name, value in figures.items():
            if name not in self._series:
                self._series[name] = Series(keeps_peak=kind_of(name).is_peak)
            self._series[name].add(moment, value, sources.source.interval_s)
