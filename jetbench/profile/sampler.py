"""The thread that follows all the program's Python processes while it runs."""

import os
import random
import threading
import time
from typing import Dict, List, Optional

from jetbench.profile.process import WatchedProcess
from jetbench.telemetry.series import Series

_FIRST_INTERVAL_S, _USUAL_S, _LONGEST_INTERVAL_S = 0.001, 0.02, 0.1
_DOUBLES_AFTER = 700  # Samples.
_CPU_SHARE, _FIRST_CPU_SHARE, _FIRST_CPU_S = 0.01, 0.1, 0.1
_AVERAGED_SAMPLES = 50
_LOOK_AROUND_S, _READ_SPANS_S = 0.1, 0.05
_MOST_ENDED = 64


def _cpu_time() -> float:
    return time.clock_gettime(time.CLOCK_THREAD_CPUTIME_ID)


class _Pace:
    """Quick at first, since a second may be all that there is; then within a share of one core."""

    def __init__(self) -> None:
        self._samples, self._cost_s, self._spent_s = 0, 0.0, 0.0

    def add_sample(self, cost_s: float) -> None:
        self._samples += 1
        self._spent_s += cost_s
        self._cost_s += (cost_s - self._cost_s) / min(self._samples, _AVERAGED_SAMPLES)

    def interval_s(self) -> float:
        wanted_s = min(_FIRST_INTERVAL_S * 2 ** min(self._samples / _DOUBLES_AFTER, 8), _USUAL_S)
        share = _CPU_SHARE if self._spent_s > _FIRST_CPU_S else _FIRST_CPU_SHARE
        return min(max(wanted_s, self._cost_s / share), _LONGEST_INTERVAL_S)


class Sampler:
    """A context manager. Only `starting_s` and `first_result` may be read while it runs."""

    def __init__(self, folder: str) -> None:
        self.processes: List[WatchedProcess] = []  # Once they have ended.
        self.memory = Series(keeps_peak=False)  # Of all the processes together.
        self.starting_s = 0.0  # Spent on imports and on preparing a model, before any result.
        self.first_result: Optional[float] = None
        self.fault = ""
        self._folder, self._pace = folder, _Pace()
        self._running: Dict[str, WatchedProcess] = {}
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._guarded, name="sampler", daemon=True)

    def __enter__(self) -> "Sampler":
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._thread.join()

    def _guarded(self) -> None:
        try:
            self._run()
            self._look_around(is_last=True)
        except Exception as error:  # The program goes on, and the report says what happened.
            if os.environ.get("JETBENCH_STRICT_RULES"):
                raise
            self.fault = repr(error)

    def _run(self) -> None:
        looked, read, last = 0.0, 0.0, time.monotonic()
        while not self._stopping.is_set():
            interval_s = self._pace.interval_s()
            pause_s = interval_s * random.uniform(0.5, 1.5)  # Never in step with the frames.
            time.sleep(pause_s)
            now = time.monotonic()
            seconds, last = now - last, now
            if self.first_result is None:
                self._follow_start_up(now, seconds)
                if self.first_result is not None:
                    continue  # A sample at the old pace could outweigh a hundred at the new.
            began, late_s = _cpu_time(), min(seconds - pause_s, _LONGEST_INTERVAL_S)
            for process in self._running.values():
                process.sample(time.monotonic(), interval_s, late_s)
            self._pace.add_sample(_cpu_time() - began)
            if now - looked > _LOOK_AROUND_S:
                looked = now
                self._look_around()
            if now - read > _READ_SPANS_S:  # In batches, which cost less.
                read = now
                for process in self._running.values():
                    process.read_spans()

    def _follow_start_up(self, now: float, seconds: float) -> None:
        processes = self._running.values()
        for process in processes:
            process.read_spans()
        self.starting_s += seconds * any(process.is_starting for process in processes)
        if any(process.has_a_result for process in processes):
            self.first_result, self._pace = now, _Pace()
            for lane in (lane for process in processes for lane in process.lanes.values()):
                lane.forget_samples_before(now)

    def _look_around(self, is_last: bool = False) -> None:
        for file in os.listdir(self._folder):
            name = f"{self._folder}/{file[: -len('.notes')]}"
            if file.endswith(".notes") and name not in self._running:
                self._running[name] = WatchedProcess(name)
        mib = sum(process.look_around() for process in self._running.values())
        if mib:
            self.memory.add(time.monotonic(), mib, _LOOK_AROUND_S)
        for name, process in list(self._running.items()):
            if process.has_ended or is_last:
                self._retire(name)

    def _retire(self, name: str) -> None:
        """A program may start a Python for each frame, so only the busiest are kept."""
        process = self._running.pop(name)
        process.close()
        os.remove(f"{name}.notes")
        if process.counts:
            os.remove(f"{name}.ring")
        self.processes.append(process)
        if len(self.processes) > _MOST_ENDED:
            self.processes.remove(min(self.processes, key=lambda each: sum(each.counts.values())))
