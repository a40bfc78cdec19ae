"""The environment in which each Python that a command starts loads the agent."""

import os
import shlex
import shutil
from pathlib import Path
from typing import Dict, Mapping, Sequence

from jetbench.record.files import write_json

_SITE = str(Path(__file__).resolve().parents[1] / "worker" / "agent" / "site")
_SHIM = '#!/bin/sh\nPYTHONPATH={site}${{PYTHONPATH:+:$PYTHONPATH}} exec {python} "$@"\n'


def write_request(folder: str, use: Sequence[str], saves_inputs: bool, has_duration: bool) -> None:
    request = {"use": list(use), "saves_inputs": saves_inputs, "has_duration": has_duration}
    write_json(os.path.join(folder, "request.json"), request)


def agent_environment(folder: str, given: Mapping[str, str], is_python: bool) -> Dict[str, str]:
    """`folder` is where the agent finds its request, and leaves what it has to tell."""
    path = os.pathsep.join(filter(None, [_SITE, given.get("PYTHONPATH")]))
    environment = {**given, "PYTHONPATH": path, "JETBENCH_WATCH": folder}
    if not is_python and "PATH" in given:
        environment["PATH"] = _shims(folder, given["PATH"]) + os.pathsep + given["PATH"]
    return environment


def _shims(folder: str, search_path: str) -> str:
    """A script often sets PYTHONPATH anew, so the `python3` that it finds puts the agent back."""
    shims = Path(folder, "bin")
    shims.mkdir()
    for name in ("python", "python3"):
        python = shutil.which(name, path=search_path)
        if python:
            script = _SHIM.format(
                site=shlex.quote(_SITE), python=shlex.quote(os.path.abspath(python))
            )
            (shims / name).write_bytes(os.fsencode(script))
            (shims / name).chmod(0o700)
    return str(shims)


def announce_stop(folder: str) -> None:
    Path(folder, "stopping").touch()
