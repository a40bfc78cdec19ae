"""Real models, saved once for each stack and kept between test runs."""

import fcntl
import hashlib
import subprocess
import sys
from pathlib import Path

from tests.support.cli import CHECKOUT

CACHE = CHECKOUT / ".cache"


def cached(name, fill):
    """A folder of the cache. Of the processes that miss it, one calls `fill` and the rest wait."""
    folder, draft = CACHE / name, CACHE / f"{name}.draft"
    if not folder.exists():
        CACHE.mkdir(exist_ok=True)
        with open(f"{folder}.lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not folder.exists():
                # An interrupted debootstrap can leave /proc mounted in its draft.
                subprocess.run(["rm", "-rf", "--one-file-system", str(draft)], check=True)
                draft.mkdir()
                fill(draft)
                draft.rename(folder)
    return folder


def saved_models():
    """The folder that save_models.py fills."""
    return _saved_by("save_models")


def saved_detectors():
    return _saved_by("save_detectors")


def _saved_by(module):
    site = next(Path(sys.prefix).glob("lib/python*/site-packages"))
    installed = sorted(path.name for path in site.glob("[tk]e[nr]*-info"))
    code = Path(__file__).with_name(f"{module}.py").read_bytes()
    key = hashlib.sha256(code + repr((sys.version, installed)).encode())
    command = [sys.executable, "-m", f"tests.support.{module}"]
    return cached(
        f"models-{key.hexdigest()[:12]}",
        lambda folder: subprocess.run([*command, str(folder)], cwd=str(CHECKOUT), check=True),
    )
