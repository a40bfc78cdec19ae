"""Real models, saved once for each stack and kept between test runs."""

import hashlib
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.cli import CHECKOUT

CACHE = CHECKOUT / ".cache"
_SAVER = Path(__file__).with_name("save_models.py")


def saved_models():
    """The folder that save_models.py fills."""
    site = next(Path(sys.prefix).glob("lib/python*/site-packages"))
    installed = sorted(path.name for path in site.glob("[tk]e[nr]*-info"))
    key = hashlib.sha256(_SAVER.read_bytes() + repr((sys.version, installed)).encode())
    folder = CACHE / f"models-{key.hexdigest()[:12]}"
    if not folder.exists():
        CACHE.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory() as draft:
            subprocess.run([sys.executable, str(_SAVER), draft], check=True)
            shutil.copytree(draft, f"{folder}.draft")
        Path(f"{folder}.draft").rename(folder)
    return folder
