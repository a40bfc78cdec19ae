"""The config's commands before and after a run."""

import contextlib
import os
import signal
import subprocess
from typing import Iterator, List, Optional, Sequence

from jetbench.suite.config import Suite

_LONGEST_S = 600
_STDERR = 2  # Their output must stay out of --json.
# It waits for the word, so that it never runs before we are ready to stop it.
_BEFORE = 'read -r _ && exec /bin/sh -c "$1" </dev/null'
# Started first, it waits for its input to close. That also happens when jetbench is killed, so
# not even SIGKILL leaves the robot's software paused.
_AFTER = """
trap : INT TERM HUP PIPE
while read -r _; do :; done
status=0
for command in "$@"; do /bin/sh -c "$command" </dev/null || status=$?; done
exit "$status"
"""


@contextlib.contextmanager
def around_run(suite: Suite, failures: List[str]) -> Iterator[None]:
    """Adds a sentence to `failures` for each that fails. Those after always run, all of them."""
    after = _start([_AFTER, "after", *suite.after], suite.folder) if suite.after else None
    try:
        for command in suite.before:
            failure = _run_before(command, suite.folder)
            if failure:
                failures.append(f"The command before the run {failure}: {command}")
                break
        yield
    finally:
        failure = _finish(after) if after else None
        if failure:
            failures.append(f"A command after the run {failure}: {'; '.join(suite.after)}")


def _run_before(command: str, folder: str) -> Optional[str]:
    shell = _start([_BEFORE, "before", command], folder)
    try:
        assert shell.stdin
        shell.stdin.write(b"go\n")
        return _finish(shell)
    except KeyboardInterrupt:
        _stop(shell)  # Or it could pause the software after that has been resumed.
        raise


def _start(script: Sequence[str], folder: str) -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        [b"/bin/sh", b"-c", *(word.encode() for word in script)],
        cwd=folder,
        stdin=subprocess.PIPE,
        stdout=_STDERR,
        start_new_session=True,
    )


def _finish(shell: "subprocess.Popen[bytes]") -> Optional[str]:
    """How it failed, if it did. What it leaves running in the background is left alone."""
    assert shell.stdin
    shell.stdin.close()
    try:
        status = shell.wait(_LONGEST_S)
    except subprocess.TimeoutExpired:
        _stop(shell)
        return f"did not end within {_LONGEST_S} s"
    return f"exited with {status}" if status else None


def _stop(shell: "subprocess.Popen[bytes]") -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(shell.pid, signal.SIGKILL)
        shell.wait()
