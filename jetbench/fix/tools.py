"""Runs the programs that make a change."""

import contextlib
import os
import shutil
import signal
import subprocess
from typing import Sequence

_QUOTED_LINES = 6


class ChangeFailed(Exception):
    """A change could not be made, or did not read back; the message says why."""


def find_tool(name: str) -> str:
    # NVIDIA's tools are in sbin, which cron does not have on PATH.
    path = shutil.which(name, path=os.environ.get("PATH", os.defpath) + ":/usr/sbin:/sbin")
    if path is None:
        raise ChangeFailed(f"{name} is not installed.")
    return path


def run_tool(argv: Sequence[str], timeout_s: float, failure: str = "") -> str:
    """Its output. Give `failure` if the exit status can be trusted, as NVIDIA's tools' cannot.

    It gets no input and no terminal, so a question such as "reboot now?" is declined at once.
    """
    with subprocess.Popen(
        [find_tool(argv[0]), *argv[1:]],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        cwd="/",
        close_fds=False,  # Only the journal's lock is inheritable.
        start_new_session=True,
    ) as tool:
        try:
            output = tool.communicate(timeout=timeout_s)[0].decode(errors="replace")
        except subprocess.TimeoutExpired:
            raise ChangeFailed(f"{argv[0]} did not end within {timeout_s:.0f} s.") from None
        finally:
            if tool.poll() is None:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(tool.pid, signal.SIGKILL)
    if failure and tool.returncode:
        raise ChangeFailed(failure + quoting(output))
    return output


def quoting(output: str) -> str:
    """The end of a tool's output, to follow a sentence."""
    lines = [line for line in output.splitlines() if line.strip()][-_QUOTED_LINES:]
    return "".join(f"\n    {line[:300]}" for line in lines)
