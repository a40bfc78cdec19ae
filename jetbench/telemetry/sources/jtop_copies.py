"""Finds the interpreters that jtop was installed into: a client must match its service."""

import contextlib
import os
import re
import shutil
from typing import List

_UNIT_FILES = ("/etc/systemd/system/jtop.service", "/lib/systemd/system/jtop.service")
_HEAD_BYTES = 4096


def interpreters_of_jtop() -> List[str]:
    """That of the service first, then those of the `jtop` commands in reach."""
    commands = [
        command
        for unit in _UNIT_FILES
        for command in re.findall(r"^ExecStart=(/\S+)", _head(unit), re.MULTILINE)
    ]
    commands += filter(None, map(shutil.which, ["jtop", "/usr/local/bin/jtop"]))
    return [python for command in commands for python in _interpreter_of(command)]


def _interpreter_of(command: str) -> List[str]:
    if os.path.basename(command).startswith("python"):
        return [command]
    # After `#!`, after `#!/usr/bin/env`, or on the `exec` line that pip writes for a long path.
    starts = r"(?:\A#! ?(?:\S*/env )?|^'''exec' \"?)"
    return re.findall(starts + r"([^\n\"]*?python[\d.]*)[\s\"]", _head(command), re.MULTILINE)[:1]


def _head(path: str) -> str:
    with contextlib.suppress(OSError), open(path, "rb") as file:
        return os.fsdecode(file.read(_HEAD_BYTES))
    return ""
