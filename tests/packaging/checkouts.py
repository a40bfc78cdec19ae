"""A user's copy of the project, and the Pythons that a user has."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.support.cli import CHECKOUT

BARE_PYTHON = os.path.join(sys.base_prefix, "bin", "python{}.{}".format(*sys.version_info))
_FOLDERS = ("jetbench", "requirements", "scripts")
_FILES = ("setup.py", "MANIFEST.in", "pyproject.toml", "README.md")


def copy_checkout(parent):
    copy = Path(str(parent)) / "my clone"
    for name in _FOLDERS:
        shutil.copytree(CHECKOUT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in _FILES:
        shutil.copy(str(CHECKOUT / name), str(copy))
    return copy


def empty_venv(folder):
    """Its interpreter, which has no package at all."""
    succeed([BARE_PYTHON, "-m", "venv", "--without-pip", folder])
    return str(folder / "bin" / "python")


def site_packages(venv):
    return next(venv.glob("lib/python*/site-packages"))


def run(command, cwd=None, **variables):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    return subprocess.run(
        list(map(str, command)),
        cwd=cwd and str(cwd),
        env={**environment, **variables},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        timeout=1200,
    )


def succeed(command, cwd=None, **variables):
    done = run(command, cwd, **variables)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
