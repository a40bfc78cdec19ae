"""Ends a program and all that it has started: first as Ctrl-C would, and then by force."""

import contextlib
import signal
import subprocess
import time
from typing import Any, Callable, List, NamedTuple, Optional

_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGKILL)
_PATIENCE_S = 3.0
_STATUSES_OF_A_STOP = (1, *(128 + each for each in _SIGNALS))  # Ctrl-C gives 1 up to Python 3.7.


class Ending(NamedTuple):
    status: int  # As a shell would give it.
    was_stopped: bool
    write_error: Optional[str] = None  # Why some output was not passed on, unless nobody read it.

    @property
    def own_status(self) -> int:
        """0 where it only shows that we stopped the program."""
        return 0 if self.was_stopped and self.status in _STATUSES_OF_A_STOP else self.status


def wait_for(
    program: "subprocess.Popen[bytes]", should_stop: Callable[[], bool], pause: Callable[[], None]
) -> bool:
    """Whether it had to be stopped."""
    while program.poll() is None:
        if should_stop():
            stopper = _Stopper(program.pid)
            while not stopper.has_finished() or program.poll() is None:
                pause()
            return True
        pause()
    return False


def shell_status(program: "subprocess.Popen[bytes]") -> int:
    return program.returncode if program.returncode >= 0 else 128 - program.returncode


class _Stopper:
    def __init__(self, pid: int) -> None:
        import psutil

        self._processes: List[Any] = [psutil.Process(pid)]
        self._began, self._sent = time.monotonic(), 0

    def has_finished(self) -> bool:
        """Call it until it has: it sends the next signal when that is due."""
        import psutil

        alive = []
        for process in self._processes:
            with contextlib.suppress(psutil.Error):
                if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                    alive += [process, *process.children(recursive=True)]
        self._processes = list(dict.fromkeys(alive))
        if time.monotonic() - self._began >= self._sent * _PATIENCE_S:
            if self._sent == len(_SIGNALS):
                return True  # What is left is not ours to end.
            for process in self._processes:
                with contextlib.suppress(psutil.Error):
                    process.send_signal(_SIGNALS[self._sent])
            self._sent += 1
        return not self._processes
