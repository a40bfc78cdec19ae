"""Chooses the interpreter under test."""

import os
import re
import shutil
import subprocess
import sys
from typing import Iterator, Optional

from jetbench.errors import InputError
from jetbench.launch import worker_environment
from jetbench.launch.output import output_of

_OLDEST = (3, 6)
_ANSWER_TIMEOUT_S = 20  # Generous for a cold start from an SD card.
# Runs on Python 2 too. Workers do not see the current folder, so neither does this.
_QUESTION = """
import sys
sys.path[:] = [entry for entry in sys.path if entry]
spec = None
if sys.version_info >= (3, 6):
    import importlib.util
    spec = importlib.util.find_spec("tensorflow")
print("python=%d.%d tensorflow=%d" % (sys.version_info[:2] + (bool(spec and spec.has_location),)))
"""


def find_python(given: Optional[str]) -> str:
    """The given interpreter, else the first with TensorFlow, else jetbench's own.

    Links are never resolved: a virtual environment's python is one, and its target lacks the
    environment's packages.
    """
    if given is not None:
        python = _locate(given)
        _has_tensorflow(python)
        return python
    for python in _candidates():
        try:
            if _has_tensorflow(python):
                return python
        except InputError:
            continue
    return sys.executable


def _locate(given: str) -> str:
    path = os.path.expanduser(given)  # The shell leaves the ~ of --python=~/venv/bin/python.
    found = shutil.which(path)
    if found:
        return os.path.abspath(found)
    if os.path.isdir(path):
        inside = os.path.join(given, "bin", "python")
        raise InputError(f"{given!r} is a folder. Name the interpreter itself, such as {inside!r}.")
    if os.path.exists(path):
        raise InputError(f"{given!r} is not executable, so it is no Python interpreter.")
    raise InputError(f"There is no Python interpreter at {given!r}.")


def _candidates() -> Iterator[str]:
    yield sys.executable
    for folder in dict.fromkeys(os.get_exec_path()):
        python = os.path.abspath(os.path.join(folder, "python3"))
        if python != sys.executable and shutil.which(python):
            yield python


def _has_tensorflow(python: str) -> bool:
    """Raises InputError unless this is a Python that jetbench can test."""
    try:
        _, output = output_of(
            [python, "-c", _QUESTION], worker_environment(python), _ANSWER_TIMEOUT_S
        )
    except OSError as error:
        raise InputError(f"Cannot run {python!r}: {error.strerror}.") from error
    except subprocess.TimeoutExpired as error:
        raise InputError(f"{python!r} gave no answer in {_ANSWER_TIMEOUT_S} s.") from error
    answer = re.search(r"python=(\d+)\.(\d+) tensorflow=([01])", output)
    if not answer:
        said = f" It said: {output.splitlines()[0][:200]!r}" if output else ""
        raise InputError(f"{python!r} is not a working Python interpreter.{said}")
    major, minor, has_tensorflow = map(int, answer.groups())
    if (major, minor) < _OLDEST:
        raise InputError(f"{python!r} is Python {major}.{minor}. jetbench needs 3.6 or later.")
    return bool(has_tensorflow)
