"""Samples from the jtop service, which runs as root and so can read every sensor."""

import contextlib
import os
import re
import shutil
from typing import List

from jetbench.telemetry.sources.client import Client
from jetbench.telemetry.sources.source import Reading, SourceAbsent

_SOCKET = "/run/jtop.sock"
_UNIT_FILES = ("/etc/systemd/system/jtop.service", "/lib/systemd/system/jtop.service")
_HEAD_BYTES = 4096


class Jtop(Client):
    name = "jtop"
    package = "jetson-stats"
    # A sample costs the service about 20 ms of CPU, so 10 Hz would take a fifth of a core.
    # The rails average over 0.43 s, so this rate still sees nearly all the energy.
    interval_s = 0.5

    def start(self) -> List[Reading]:
        if not self.root.live:
            raise SourceAbsent("the board is read from --root")
        if not self.root.exists(_SOCKET):
            raise SourceAbsent("no jtop service is running")
        return super().start()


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
