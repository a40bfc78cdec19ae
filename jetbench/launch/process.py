"""Runs one job in a fresh process of the interpreter under test."""

import contextlib
import json
import os
import select
import signal
import socket
import subprocess
import time
from typing import Callable, Dict, List, Mapping, Optional

from jetbench.compat import Json
from jetbench.errors import InputError
from jetbench.launch import endings
from jetbench.launch.environment import worker_environment
from jetbench.launch.output import OutputTail
from jetbench.launch.trial import Trial

_START_SCRIPT = os.path.join(os.path.dirname(os.path.dirname(__file__)), "worker", "start.py")
_TICK_S = 0.2


def run_worker(
    python: str,
    job: str,
    arguments: Json,
    timeout_s: float = 600,
    *,
    environment: Optional[Mapping[str, str]] = None,
    on_tick: Optional[Callable[[Trial], None]] = None,
    on_output: Optional[Callable[[bytes], None]] = None,
    answer: Callable[[Json], Json] = lambda _: {},
) -> Trial:
    """Whatever happens, Ctrl-C included, the worker and its children are gone on return."""
    events_fd, their_fd = (end.detach() for end in socket.socketpair())
    # Without growth, TensorFlow takes nearly all the memory that a Jetson's CPU also needs.
    settings = {"TF_FORCE_GPU_ALLOW_GROWTH": "true", **(environment or {})}
    trial = Trial(time.monotonic())
    try:
        worker = subprocess.Popen(
            [python, os.path.abspath(_START_SCRIPT), job, json.dumps(arguments), str(their_fd)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env={**worker_environment(python), **settings},
            pass_fds=[their_fd],
            start_new_session=True,
        )
    except OSError as error:
        os.close(events_fd)
        raise InputError(f"Cannot run {python}: {error.strerror}.") from error
    finally:
        os.close(their_fd)

    with worker, open(events_fd, "rb"):
        assert worker.stdout
        listener = _Listener(trial, events_fd, worker.stdout.fileno(), on_output, answer)
        try:
            while worker.poll() is None and not (trial.completed or trial.failure):
                listener.listen(_TICK_S)
                if on_tick:
                    on_tick(trial)
                if time.monotonic() - trial.started > timeout_s and not trial.completed:
                    trial.failure = endings.timed_out(trial, timeout_s)
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(worker.pid, signal.SIGKILL)
        status = worker.wait()
        listener.drain()
    trial.ended = time.monotonic()
    if not (trial.completed or trial.failure):
        trial.failure = endings.died(trial, status)
    return trial


class _Listener:
    """Reads a worker's events and output without ever blocking on either."""

    def __init__(
        self,
        trial: Trial,
        events_fd: int,
        output_fd: int,
        on_output: Optional[Callable[[bytes], None]],
        answer: Callable[[Json], Json],
    ) -> None:
        self._trial, self._events_fd = trial, events_fd
        self._on_output, self._answer = on_output, answer
        self._takers: Dict[int, Callable[[bytes], None]] = {
            events_fd: self._take_events,
            output_fd: self._take_output,
        }
        self._partial_event = b""
        self._output = OutputTail()

    def listen(self, wait_s: float) -> bool:
        """Whether anything happened."""
        # With both pipes closed the exit status is only an instant away.
        wait_s = wait_s if self._takers else min(wait_s, 0.005)
        ready: List[int] = select.select(list(self._takers), [], [], wait_s)[0]
        for fd in ready:
            chunk = b""
            with contextlib.suppress(ConnectionResetError):  # It died with an answer unread.
                chunk = os.read(fd, 65536)
            if chunk:
                self._takers[fd](chunk)
            else:
                del self._takers[fd]
        return bool(ready)

    def drain(self) -> None:
        while self.listen(0):
            pass
        self._trial.output = self._output.text

    def _take_events(self, chunk: bytes) -> None:
        *lines, self._partial_event = (self._partial_event + chunk).split(b"\n")
        for event in map(json.loads, lines):
            if "ask" in event:
                reply = json.dumps(self._answer(event["ask"])) + "\n"
                with contextlib.suppress(ConnectionError):  # Its death is found elsewhere.
                    os.write(self._events_fd, reply.encode())
            else:
                self._trial.take(event)

    def _take_output(self, chunk: bytes) -> None:
        self._output.add(chunk)
        if self._on_output:
            self._on_output(chunk)
