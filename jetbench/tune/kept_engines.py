"""Engines outlive the tuning that built them, so that other options do not cost another build."""

import contextlib
import hashlib
import os
import shutil
from pathlib import Path
from typing import Optional, cast

from jetbench.errors import InputError
from jetbench.models.model_file import sha256_of
from jetbench.record.files import JsonFile, whole_file, write_json
from jetbench.record.types.result import Build
from jetbench.runtimes.installed import cache_folder

_MOST_BYTES = 2**30  # A board's disk is small. The engines used last are kept.
_FACTS = JsonFile("record of a build", "Delete it.", version_key=None)


class KeptEngine:
    """It is known by the `facts` of its build, and by the inputs that calibrated it."""

    def __init__(self, facts: object, calibration: Optional[str]) -> None:
        inputs = calibration and sha256_of([calibration])
        digest = hashlib.sha256(repr((facts, inputs)).encode()).hexdigest()
        self.path = Path(cache_folder("tensorrt"), f"{digest[:24]}.engine")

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
