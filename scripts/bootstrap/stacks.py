"""The x86 stacks that stand in for the JetPack generations, and the tests' environments."""

import os
import subprocess
import sys
from pathlib import Path
from typing import List, NamedTuple

from jetbench.errors import InputError
from jetbench.stack.build import numpy_beside_tensorflow
from scripts.bootstrap.environment import (
    CHECKOUT,
    VENVS,
    Recipe,
    locked,
    prepare,
    requirements,
    version_of,
)


class Stack(NamedTuple):
    python: str
    tensorflow: str


STACKS = {
    "jp4": Stack("3.6", "tensorflow==2.5.0"),
    "jp5": Stack("3.8", "tensorflow==2.12.0"),
    "jp6": Stack("3.10", "tensorflow==2.16.1"),
    "latest": Stack("3.12", "tensorflow"),
}
# Any other Python borrows the TensorFlow of the nearest stack that has a wheel for it.
_BORROWED = {"3.7": "jp4", "3.9": "jp5"}


def tensorflow_for(version: str) -> str:
    name = _name_for(version)
    return STACKS[name if name in STACKS else _BORROWED.get(version, "latest")].tensorflow


def packages_for(version: str) -> List[str]:
    return [tensorflow_for(version), *numpy_beside_tensorflow(version)]


def ready_made(name: str) -> str:
    """The stack's interpreter in the folder that JETBENCH_STACKS names; empty if it has none."""
    folder = os.environ.get("JETBENCH_STACKS")
    python = Path(folder or "", name, "bin", "python").absolute()
    return str(python) if folder and python.exists() else ""


def development_python(base_python: str) -> str:
    """An interpreter of the same version with its stack, jetbench's libraries and pytest."""
    version = version_of(base_python)
    name = _name_for(version)
    recipe = Recipe(requirements("base.txt") + requirements("dev.txt"), packages_for(version))
    return ready_made(name) or prepare(VENVS / name, base_python, recipe)


def provide_jtop() -> None:
    """Sets JETBENCH_JTOP_VENVS, unless it is set. Without it, what needs jtop is skipped."""
    if "JETBENCH_JTOP_VENVS" in os.environ:
        return
    folder = VENVS / "jtop"
    with locked(folder):
        failed = subprocess.call(
            ["sh", str(CHECKOUT / "scripts" / "install-jtop"), str(folder)],
            stdout=sys.stderr,
            env={**os.environ, "PYTHON": sys.executable},
        )
    if failed:
        print("jtop could not be installed, so what needs it is skipped.", file=sys.stderr)
    else:
        os.environ["JETBENCH_JTOP_VENVS"] = str(folder)


def stack_named(name: str) -> Stack:
    if name not in STACKS:
        raise InputError(f"There is no stack {name!r}. The stacks are {', '.join(STACKS)}.")
    return STACKS[name]


def _name_for(version: str) -> str:
    names = {stack.python: name for name, stack in STACKS.items()}
    return names.get(version, f"python{version}")
