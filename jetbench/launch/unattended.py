"""Runs the user's own program where nobody is watching, as in a scheduled run."""

import contextlib
import os
import select
import signal
import subprocess
from typing import Callable, Mapping, Sequence

from jetbench.errors import InputError
from jetbench.launch.stopping import Ending, shell_status, wait_for

_POLL_S = 0.1


def run_unattended(
    command: Sequence[str],
    folder: str,
    on_output: Callable[[bytes], None],
    environment: Mapping[str, str],
    should_stop: Callable[[], bool],
) -> Ending:
    """Whatever happens, Ctrl-C included, the program and its children are gone on return."""
    ours, theirs = os.pipe()

    def listen(wait_s: float = _POLL_S) -> None:
        if select.select([ours], [], [], wait_s)[0]:
            on_output(os.read(ours, 2**16))

    with open(ours, "rb"), open(theirs, "wb"):
        try:
            program = subprocess.Popen(
                command,
                cwd=folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=theirs,
                stderr=theirs,
                start_new_session=True,
            )
        except OSError as error:
            raise InputError(f"Cannot run {command[0]}: {error.strerror}.") from error
        try:
            was_stopped = wait_for(program, should_stop, listen)
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(program.pid, signal.SIGKILL)
            program.wait()
        listen(0)
    return Ending(shell_status(program), was_stopped)
