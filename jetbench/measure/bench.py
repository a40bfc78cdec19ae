"""What the trials of one command share: the board's telemetry, a clock and a scratch folder."""

import contextlib
import tempfile
import time
from typing import Dict, Iterator, Optional

from jetbench.board.root import Root
from jetbench.measure.observer import Observer
from jetbench.measure.settings import Settings
from jetbench.measure.user_inputs import describe_input
from jetbench.measure.workers import Clock, Workers
from jetbench.record import Facts
from jetbench.telemetry import MIN_POWER_WINDOW_S, Monitor


class Bench:
    def __init__(self, monitor: Monitor, clock: Clock, scratch: str) -> None:
        self.monitor = monitor
        self.clock = clock
        self.idle_power_mw: Optional[float] = None
        self._scratch = scratch
        self._inputs: Dict[str, Facts] = {}

    def new_folder(self) -> str:
        return tempfile.mkdtemp(dir=self._scratch)

    def measure_idle_power(self) -> None:
        if self.monitor.measures_power:
            start = time.monotonic()
            time.sleep(MIN_POWER_WINDOW_S)
            self.idle_power_mw = self.monitor.steady_power_mw(start, time.monotonic())

    def method(self, settings: Settings) -> Facts:
        """How the trials were run, for the record."""
        asked = {name: getattr(settings, name) for name in ("cold", "fps", "device")}
        return {**asked, "memory_growth": True, "idle_power_mw": self.idle_power_mw}

    def user_inputs(self, path: Optional[str], workers: Workers) -> Facts:
        """Where a worker finds them. Frames are decoded once, however many subjects use them."""
        if path is None:
            return {}
        if path not in self._inputs:
            source = describe_input(path, self.new_folder())
            if "frames" in source:
                workers.prepare("decoding the frames", "decode_frames", source)
            self._inputs[path] = source
        return self._inputs[path]


@contextlib.contextmanager
def open_bench(root: Root, telemetry: str, python: str, observer: Observer) -> Iterator[Bench]:
    with contextlib.ExitStack() as held:
        scratch = held.enter_context(tempfile.TemporaryDirectory(prefix="jetbench-"))
        monitor = held.enter_context(Monitor(root, telemetry, python))
        yield Bench(monitor, Clock(observer), scratch)
