"""Runs the user's own program as if jetbench were not there, and overhears its output."""

import contextlib
import fcntl
import os
import select
import signal
import subprocess
import termios
import tty
from typing import Any, Callable, Dict, Iterator, List, Mapping, Optional, Sequence

from jetbench.errors import InputError
from jetbench.launch.stopping import Ending, shell_status, wait_for

_FROM_THE_KEYBOARD = (signal.SIGINT, signal.SIGQUIT)
_FORWARDED = (*_FROM_THE_KEYBOARD, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1, signal.SIGUSR2)
_POLL_S = 0.1
_CHUNK_BYTES = 65536
_LAST_READS = 32  # A child left running in the background must not keep us for ever.


def run_through(
    command: Sequence[str],
    stdout_fd: int,
    overhear: Callable[[bytes], None],
    environment: Mapping[str, str],
    should_stop: Callable[[], bool],
) -> Ending:
    """`overhear` gets whole lines."""
    # One stream keeps the order of the two, where they end up in the same place.
    same = os.path.sameopenfile(stdout_fd, 2)
    copiers = [_Copier(fd, overhear) for fd in ([2] if same else [stdout_fd, 2])]
    try:
        program = subprocess.Popen(
            command,
            stdout=copiers[0].their_fd,
            stderr=copiers[-1].their_fd,
            env=environment,
            close_fds=False,
        )
    except OSError as error:
        raise InputError(f"Cannot run {command[0]}: {error.strerror}.") from error
    finally:
        for copier in copiers:
            os.close(copier.their_fd)
    listening = {copier.our_fd: copier for copier in copiers}
    with _forwarding_signals(program, copiers):
        was_stopped = wait_for(program, should_stop, lambda: _pump(listening, _POLL_S))
        for _ in range(_LAST_READS):
            _pump(listening, 0)
    for copier in listening.values():
        copier.close()
    return Ending(
        shell_status(program), was_stopped, copiers[0].write_error or copiers[-1].write_error
    )


class _Copier:
    """A terminal is stood in for by a terminal, so that the program buffers and colours alike."""

    def __init__(self, destination_fd: int, overhear: Callable[[bytes], None]) -> None:
        self._destination_fd = destination_fd
        self._overhear = overhear
        self._partial_line = b""
        self.write_error: Optional[str] = None
        if os.isatty(destination_fd):
            self.our_fd, self.their_fd = os.openpty()
            tty.setraw(self.their_fd)
            self.copy_window_size()
        else:
            self.our_fd, self.their_fd = os.pipe()

    def copy_window_size(self) -> None:
        with contextlib.suppress(OSError):
            size = fcntl.ioctl(self._destination_fd, termios.TIOCGWINSZ, bytes(8))
            fcntl.ioctl(self.our_fd, termios.TIOCSWINSZ, size)

    def pass_on(self) -> bool:
        """False once either end has closed; closing ours then gives the program its SIGPIPE."""
        try:
            chunk = unwritten = os.read(self.our_fd, _CHUNK_BYTES)
        except OSError:  # How a terminal ends.
            return False
        try:
            while unwritten:
                select.select([], [self._destination_fd], [])
                unwritten = unwritten[os.write(self._destination_fd, unwritten) :]
        except OSError as error:
            self.write_error = None if isinstance(error, BrokenPipeError) else error.strerror
            return False
        lines, end, rest = (self._partial_line + chunk).rpartition(b"\n")
        self._partial_line = rest[:_CHUNK_BYTES]
        self._overhear(lines + end)
        return bool(chunk)

    def close(self) -> None:
        os.close(self.our_fd)
        if self._partial_line:
            self._overhear(self._partial_line + b"\n")


def _pump(listening: Dict[int, _Copier], wait_s: float) -> None:
    for fd in select.select(list(listening), [], [], wait_s)[0]:
        if not listening[fd].pass_on():
            listening.pop(fd).close()


@contextlib.contextmanager
def _forwarding_signals(
    program: "subprocess.Popen[bytes]", copiers: List[_Copier]
) -> Iterator[None]:
    def forward(number: int, _: Any) -> None:
        # The terminal has already sent these to the program too.
        if not (number in _FROM_THE_KEYBOARD and _is_in_the_foreground()):
            program.send_signal(number)

    def resize(*_: Any) -> None:
        for copier in copiers:
            copier.copy_window_size()

    handlers = {**dict.fromkeys(_FORWARDED, forward), signal.SIGWINCH: resize}
    with contextlib.ExitStack() as undo:
        for number, handler in handlers.items():
            undo.callback(signal.signal, number, signal.signal(number, handler))
        yield


def _is_in_the_foreground() -> bool:
    try:
        with open("/dev/tty", "rb", buffering=0) as terminal:
            return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    except OSError:
        return False
