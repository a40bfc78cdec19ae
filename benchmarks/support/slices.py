"""Whole programs that take short turns on the machine, so that all meet the same moments of it."""

import contextlib
import signal
import subprocess
import time
from typing import Callable, List, Sequence

import psutil

_ONLY_WAITING = ("sh", "nsenter")  # nsenter would follow its child, and stop itself for good.


class Sliced:
    """A program, with all that it has started."""

    def __init__(self, process: subprocess.Popen, *helpers: subprocess.Popen) -> None:
        self.process, self._roots = process, (process, *helpers)
        self._family: List[psutil.Process] = []

    def pause(self) -> None:
        self._signal(signal.SIGSTOP)
        for root in self._roots:
            with contextlib.suppress(psutil.Error):
                first = psutil.Process(root.pid)
                found = [first, *first.children(recursive=True)]
                self._family += [
                    each
                    for each in found
                    if each not in self._family and each.name() not in _ONLY_WAITING
                ]
        self._signal(signal.SIGSTOP)

    def resume(self) -> None:
        self._signal(signal.SIGCONT)

    def run_until(self, is_ready: Callable[[], object]) -> "Sliced":
        while self.process.poll() is None and not is_ready():
            time.sleep(0.005)
        self.pause()
        return self

    def has_a_worker(self, job: str) -> bool:
        with contextlib.suppress(psutil.Error):
            children = psutil.Process(self.process.pid).children(recursive=True)
            return any(job in each.cmdline() for each in children)
        return False

    def _signal(self, number: int) -> None:
        for each in self._family:
            with contextlib.suppress(psutil.NoSuchProcess):
                each.send_signal(number)


def in_slices(programs: Sequence[Sliced], turn: int, slice_s: Callable[[], float]) -> None:
    """Until one has ended. `turn` chooses who goes first. Nobody reads their pipes meanwhile."""
    first = turn % len(programs)
    try:
        while all(each.process.poll() is None for each in programs):
            seconds = slice_s()
            for each in (*programs[first:], *programs[:first]):
                each.resume()
                time.sleep(seconds)
                each.pause()
    finally:
        for each in programs:
            each.resume()
