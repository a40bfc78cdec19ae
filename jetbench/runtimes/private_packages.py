"""Converters and runtimes in a private folder, so that the user's stack never changes."""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from typing import List

from jetbench.errors import InputError
from jetbench.record.types.stack import Stack
from jetbench.stack.versions import major_minor, numbers


def folder_of(pins: List[str], stack: Stack) -> str:
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    key = repr((pins, major_minor(stack["python"]["version"]), stack["python"].get("machine")))
    name = f"{pins[0].replace('==', '-')}-{hashlib.sha256(key.encode()).hexdigest()[:8]}"
    return os.path.join(os.path.abspath(cache), "jetbench", "extras", name)


def install(pins: List[str], stack: Stack) -> None:
    """With jetbench's own pip: JetPack 4's is too old to see these wheels."""
    folder = folder_of(pins, stack)
    python = ".".join(map(str, numbers(stack["python"]["version"])))
    options = ["--no-deps", "--only-binary=:all:", "--python-version", python]
    try:
        os.makedirs(os.path.dirname(folder), exist_ok=True)
        with tempfile.TemporaryDirectory(dir=os.path.dirname(folder)) as draft:
            target = os.path.join(draft, "packages")
            done = subprocess.run(
                [sys.executable, "-m", "pip", "install", *options, "--target", target, *pins],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                errors="replace",
            )
            if done.returncode:
                last_line = done.stdout.strip().rpartition("\n")[2]
                raise InputError(f"pip could not install {' '.join(pins)}: {last_line}")
            shutil.rmtree(os.path.join(target, "bin"), ignore_errors=True)
            if not os.path.isdir(folder):  # Another run may have been quicker.
                os.rename(target, folder)
    except OSError as error:
        raise InputError(f"Cannot install into {folder}: {error.strerror}.") from error
