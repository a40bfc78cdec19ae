"""Runs one job in a fresh process of the interpreter under test."""

import contextlib
import json
import os
import select
import signal
import socket
import subprocess
import time
from typing import Any, Callable, Dict, List, Mapping, Optional, Sequence

from jetbench.compat import Json
from jetbench.errors import InputError
from jetbench.launch import endings
from jetbench.launch.environment import worker_environment
from jetbench.launch.output import OutputTail
from jetbench.launch.trial import Trial

_START_SCRIPT = os.path.join(os.path.dirname(os.path.dirname(__file__)), "worker", "start.py")
_TICK_S = 0.2
_EXIT_S = 0.005  # With both pipes closed, the exit status is only an instant away.


class Worker:
    """A context manager. Whatever happens, the process and its children are gone on leaving."""

    def __init__(
        self,
        python: str,
        job: str,
        arguments: Json,
        timeout_s: float = 600,
        *,
        environment: Optional[Mapping[str, str]] = None,
        on_tick: Callable[[Trial], None] = lambda _: None,
        on_output: Callable[[bytes], None] = lambda _: None,
        answer: Callable[[Json], Json] = lambda _: {},
    ) -> None:
        self._events_fd, their_fd = (end.detach() for end in socket.socketpair())
        # Without growth, TensorFlow takes nearly all the memory that a Jetson's CPU also needs.
        settings = {"TF_FORCE_GPU_ALLOW_GROWTH": "true", **(environment or {})}
        self.trial = Trial(time.monotonic())
        try:
            self._process = subprocess.Popen(
                [python, os.path.abspath(_START_SCRIPT), job, json.dumps(arguments), str(their_fd)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                env={**worker_environment(python), **settings},
                pass_fds=[their_fd],
                start_new_session=True,
            )
        except OSError as error:
            os.close(self._events_fd)
            raise InputError(f"Cannot run {python}: {error.strerror}.") from error
        finally:
            os.close(their_fd)
        assert self._process.stdout
        self._takers: Dict[int, Callable[[bytes], None]] = {
            self._events_fd: self._take_events,
            self._process.stdout.fileno(): self._take_output,
        }
        self._on_tick, self._on_output, self._answer = on_tick, on_output, answer
        self._timeout_s, self._busy_since = timeout_s, self.trial.started
        self._partial_event, self._output = b"", OutputTail()
        self._is_gone = False

    def __enter__(self) -> "Worker":
        return self

    def __exit__(self, *_: object) -> None:
        if not self._is_gone:
            self._signal(signal.SIGKILL)
        with self._process:
            os.close(self._events_fd)

    def tell(self, order: Json, longer_s: float) -> None:
        """Sets a waiting worker going, with its whole timeout again and `longer_s` more."""
        self.trial.reply, self._busy_since = None, time.monotonic() + longer_s
        self._send(order)
        self._signal(signal.SIGCONT)

    def _signal(self, number: int) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self._process.pid, number)

    def _send(self, message: Json) -> None:
        with contextlib.suppress(ConnectionError):  # Its death is found elsewhere.
            os.write(self._events_fd, (json.dumps(message) + "\n").encode())

    def _is_still_busy(self) -> bool:
        """One that waits is stopped, or its runtime's idle threads would spin on the cores."""
        trial = self.trial
        self._on_tick(trial)
        is_over = trial.completed or trial.failure or self._process.poll() is not None
        if trial.reply is not None and not is_over:
            self._signal(signal.SIGSTOP)
            return False
        if not is_over and time.monotonic() - self._busy_since > self._timeout_s:
            trial.failure = endings.timed_out(trial, self._timeout_s)
        if is_over or trial.failure:
            self._bury()
        return not self._is_gone

    def _bury(self) -> None:
        self._signal(signal.SIGKILL)
        status, trial = self._process.wait(), self.trial
        self._is_gone = True
        while _listen([self], 0):
            pass
        trial.output, trial.ended = self._output.text, time.monotonic()
        if not (trial.completed or trial.failure):
            trial.failure = endings.died(trial, status)

    def _read(self, fd: int) -> None:
        chunk = b""
        with contextlib.suppress(ConnectionResetError):  # It died with an answer unread.
            chunk = os.read(fd, 65536)
        if chunk:
            self._takers[fd](chunk)
        else:
            del self._takers[fd]

    def _take_events(self, chunk: bytes) -> None:
        *lines, self._partial_event = (self._partial_event + chunk).split(b"\n")
        for event in map(json.loads, lines):
            if "ask" in event:
                self._send(self._answer(event["ask"]))
            else:
                self.trial.take(event)

    def _take_output(self, chunk: bytes) -> None:
        self._output.add(chunk)
        self._on_output(chunk)


def attend(workers: Sequence[Worker]) -> None:
    """Returns once each has ended or waits for an order."""
    busy = list(workers)
    while busy:
        _listen(busy, _TICK_S if all(each._takers for each in busy) else _EXIT_S)
        busy = [each for each in busy if each._is_still_busy()]


def run_worker(
    python: str, job: str, arguments: Json, timeout_s: float = 600, **options: Any
) -> Trial:
    """For a job that takes no orders. The options are those of `Worker`."""
    with Worker(python, job, arguments, timeout_s, **options) as worker:
        attend([worker])
    return worker.trial


def _listen(workers: Sequence[Worker], wait_s: float) -> bool:
    """Reads their events and output without blocking on any. Whether anything happened."""
    owners = {fd: each for each in workers for fd in each._takers}
    ready: List[int] = select.select(list(owners), [], [], wait_s)[0]
    for fd in ready:
        owners[fd]._read(fd)
    return bool(ready)
