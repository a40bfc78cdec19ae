"""Engines outlive the tuning that built them, so that other options do not cost another build."""

import contextlib
import functools
import hashlib
import os
import shutil
from pathlib import Path
from typing import Optional, Sequence, cast

from jetbench.errors import InputError
from jetbench.record.files import JsonFile, whole_file, write_json
from jetbench.record.types.result import Build
from jetbench.runtimes.installed import cache_folder

_MOST_BYTES = 2**30  # A board's disk is small. The engines used last are kept.
_FACTS = JsonFile("record of a build", "Delete it.", version_key=None)


class KeptEngine:
    """It is known by the content of the `files` that it is built from, and by `facts`."""

    def __init__(self, files: Sequence[str], facts: object) -> None:
        digest = hashlib.sha256(repr(facts).encode())
        for path in files:
            with open(path, "rb") as file:
                for block in iter(functools.partial(file.read, 2**20), b""):
                    digest.update(block)
        self.path = Path(cache_folder("tensorrt"), f"{digest.hexdigest()[:24]}.engine")

    def build(self) -> Optional[Build]:
        """What was noted of it, if it is there whole."""
        with contextlib.suppress(InputError, OSError):
            noted = _FACTS.read(self.path.with_suffix(".json"))
            if noted.get("bytes") == self.path.stat().st_size:
                self.path.touch()
                return cast(Build, {**noted["build"], "reused": 1})
        return None

    def keep(self, engine: str, build: Build) -> None:
        """A cache that cannot be written costs only time."""
        with contextlib.suppress(OSError):
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with open(engine, "rb") as source, whole_file(self.path) as target:
                shutil.copyfileobj(source, target)
            noted = {"bytes": os.path.getsize(engine), "build": build}
            write_json(self.path.with_suffix(".json"), noted)
            size = 0
            for each in sorted(self.path.parent.glob("*.engine"), key=os.path.getmtime)[::-1]:
                size += each.stat().st_size
                if size > _MOST_BYTES:
                    each.unlink()
                    each.with_suffix(".json").unlink()
