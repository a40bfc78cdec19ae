"""Finds or installs the Python of a stack. As a job, it prints that of the named stack."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import List

from jetbench.errors import InputError
from scripts.bootstrap.environment import VENVS, locked
from scripts.bootstrap.stacks import stack_named


def main(arguments: List[str]) -> int:
    print(base_python(stack_named(arguments[0]).python))
    return 0


def base_python(version: str) -> str:
    """From pyenv or PATH, else from conda-forge."""
    name = f"python{version}"
    pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
    own = VENVS / f"conda-{version}"
    candidates = [
        *sorted(pyenv.glob(f"versions/{version}.*/bin/{name}")),
        shutil.which(name),
        shutil.which(name, path=str(own / "bin")),
    ]
    for python in map(str, filter(None, candidates)):
        # pyenv's shim for a version that is not selected fails here.
        if not subprocess.call([python, "-c", "import ensurepip"], stderr=subprocess.DEVNULL):
            return python
    if not shutil.which("micromamba"):
        raise InputError(f"Python {version} is needed. Install it, or micromamba, which gets it.")
    create = ["micromamba", "create", "--yes", "--quiet", "--prefix", str(own)]
    with locked(own):
        if subprocess.call([*create, "-c", "conda-forge", f"python={version}"], stdout=sys.stderr):
            raise InputError(f"micromamba could not install Python {version}.")
    return str(own / "bin" / name)
