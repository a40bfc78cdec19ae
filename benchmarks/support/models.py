"""Full-size models, saved by each stack's own TensorFlow and kept between runs."""

import hashlib
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Dict

from benchmarks.support.stacks import python_of
from tests.support.models import CACHE

_SAVER = Path(__file__).with_name("save_model.py")


def mobilenet(stack: str) -> Dict[str, Path]:
    return _saved("mobilenet", stack)


def resnet50(stack: str) -> Dict[str, Path]:
    return _saved("resnet50", stack)


def small_cnn(stack: str) -> Path:
    return _saved("small_cnn", stack)["h5"]


def _saved(name: str, stack: str) -> Dict[str, Path]:
    python = python_of(stack)
    installed = Path(python).parents[1].glob("lib/python*/site-packages/[tk]e[nr]*-info")
    key = hashlib.sha256(_SAVER.read_bytes() + repr(sorted(p.name for p in installed)).encode())
    folder = CACHE / f"{name}-{stack}-{key.hexdigest()[:12]}"
    if not folder.exists():
        CACHE.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=str(CACHE)) as scratch:
            draft = os.path.join(scratch, name)
            command = [python, "-I", str(_SAVER), name, draft]
            done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
            if done.returncode:
                raise RuntimeError(done.stdout.decode(errors="replace"))
            if not folder.exists():  # Another run may have been quicker.
                os.rename(draft, folder)
    return {"saved_model": folder / "saved_model", "h5": folder / f"{name}.h5"}
