"""Runs one job, reports how it ended, and leaves."""

import contextlib
import fcntl
import importlib
import json
import os
import signal
import sys
import traceback

from .channel import Channel
from .input_errors import gist
from .runtimes.base import BadInput


def serve(job: str, arguments: str, channel_fd: str) -> None:
    channel = Channel(int(channel_fd))
    _volunteer_for_the_oom_killer()
    _end_with_the_parent()
    try:
        importlib.import_module(f".jobs.{job}", __package__).run(json.loads(arguments), channel)
    except BadInput as error:
        ending = "input", str(error)
    except Exception as error:
        traceback.print_exc()
        is_tensorflows = hasattr(error, "error_code")
        ending = "error", f"{type(error).__name__}: {gist(str(error)) if is_tensorflows else error}"
    else:
        ending = "done", ""
    sys.stdout.flush()
    sys.stderr.flush()
    channel.end(*ending)
    os._exit(0)  # TensorFlow's own shutdown takes seconds on a board, and can hang.


def _volunteer_for_the_oom_killer() -> None:
    with contextlib.suppress(OSError), open("/proc/self/oom_score_adj", "w") as score:
        score.write("1000")


def _end_with_the_parent() -> None:
    """The parent holds our stdin open while it lives. When that closes, our group is killed.

    The kernel does this alone, so it also works while we are stopped or in native code.
    """
    lifeline = os.dup(0)
    fcntl.fcntl(lifeline, fcntl.F_SETOWN, -os.getpgrp())
    fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
    fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
