"""Puts pinned wheels into a folder, with whatever pip the board has. That pip stays as it is."""

import glob
import os
import re
import shutil
import sys
import tempfile
from typing import List, Optional

from jetbench.launch.output import output_of
from jetbench.record.types.stack import Stack
from jetbench.stack.versions import numbers

_FIRST_TO_SEE_EVERY_WHEEL = (20, 3)  # Before it, pip knows no tag like manylinux_2_27.
_LAST_FOR_PYTHON_3_6 = "21.3.1"
_GET_PIP = "sudo apt-get update && sudo apt-get install python3-pip"
_NO_CONNECTION = re.compile(
    r"(?:connection broken by|Could not fetch URL)"
    r".*?(\[(?:Errno|SSL)[^'\"()]*|timed out|connect to proxy|too many \d+ error responses)"
)
_ERROR = re.compile(r"(?mi)^error: (?!Exception:$)(.*)")  # That one only heads a traceback.
_SYSTEM_ERROR = re.compile(r"\[Errno \d+\] ([^:'\"]*)")


class NotFetched(Exception):
    """Says why."""


def newer_pip(version: str) -> Optional[str]:
    """The release to borrow where this one is too old, as on JetPack 4 and 5."""
    return _LAST_FOR_PYTHON_3_6 if numbers(version) < _FIRST_TO_SEE_EVERY_WHEEL else None


def fetch(pins: List[str], stack: Stack, folder: str) -> None:
    """The folder appears whole or not at all."""
    python = ".".join(map(str, numbers(stack["python"]["version"])))
    options = ["--no-deps", "--only-binary=:all:", "--python-version", python]
    try:
        os.makedirs(os.path.dirname(folder), exist_ok=True)
        with tempfile.TemporaryDirectory(dir=os.path.dirname(folder)) as draft:
            wheels, target = os.path.join(draft, "wheels"), os.path.join(draft, "packages")
            pip = _capable_pip(stack, draft)
            # Older pips hold Requires-Python against --python-version only when they download.
            _run([*pip, "download", *options, "--dest", wheels, *pins])
            options += ["--ignore-requires-python", "--no-index", "--find-links", wheels]
            # Most of these modules are never imported, so compiling them all is wasted time.
            _run([*pip, "install", *options, "--no-compile", "--target", target, *pins])
            shutil.rmtree(os.path.join(target, "bin"), ignore_errors=True)
            if not os.path.isdir(folder):  # Another run may have been quicker.
                os.rename(target, folder)
    except OSError as error:
        raise NotFetched(f"cannot write to {os.path.dirname(folder)}: {error.strerror}") from error


def _capable_pip(stack: Stack, scratch: str) -> List[str]:
    for python in (sys.executable, stack["python"].get("executable", sys.executable)):
        found = re.search(r"(?m)^pip (\S+)", output_of([python, "-m", "pip", "--version"])[1])
        if found:
            break
    else:
        raise NotFetched(f"there is no pip; `{_GET_PIP}` gives one")
    pip, newer = [python, "-m", "pip"], newer_pip(found.group(1))
    if not newer:
        return pip
    _run([*pip, "download", "--only-binary=:all:", "--dest", scratch, f"pip=={newer}"])
    (wheel,) = glob.glob(os.path.join(glob.escape(scratch), "pip-*.whl"))
    return [python, os.path.join(wheel, "pip")]  # pip can run from inside its wheel.


def _run(pip_command: List[str]) -> None:
    # `user = true` in a pip.conf cannot go with --target.
    environment = {**os.environ, "PIP_USER": "0", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
    status, output = output_of(pip_command, environment)
    if status:
        raise NotFetched(_reason_in(output) or f"pip ended with status {status}")


def _reason_in(output: str) -> str:
    last = str((_ERROR.findall(output) or output.splitlines() or [""])[-1].strip(" ."))
    # Without a network, pip ends by saying that there is no such package.
    broken = _NO_CONNECTION.findall(output) if "No matching distribution" in last else []
    if broken:
        return f"pip cannot reach the index ({broken[-1].strip()})"
    system_error = _SYSTEM_ERROR.search(last)  # On a full disk, it is listed for every file.
    return system_error.group(1) if system_error else last
