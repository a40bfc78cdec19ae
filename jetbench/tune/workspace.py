"""The folder beside --out in which tuning works. It outlives an interruption, for resuming."""

import contextlib
import fcntl
import hashlib
import os
import shutil
from pathlib import Path
from typing import Callable, Dict, Iterator

from jetbench.compat import Json
from jetbench.errors import InputError
from jetbench.record.files import JsonFile, write_json

_MEMO = JsonFile("step of tuning", "Delete its folder, and tune again.", version_key=None)


class Workspace:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._for_now: Dict[Path, Json] = {}

    def place(self, *key: object) -> Path:
        """The folder of one step."""
        return self.folder / hashlib.sha256(repr(key).encode()).hexdigest()[:12]

    def remembered(
        self, step: Callable[[Path], Json], *key: object, lasts: Callable[[Json], bool] = bool
    ) -> Json:
        """The step's value. It runs, in an empty folder, unless it has ended before.

        A later run tries it again unless the value `lasts`.
        """
        place = self.place(*key)
        memo = place.with_suffix(".json")
        if not (memo.exists() or place in self._for_now):
            shutil.rmtree(place, ignore_errors=True)
            place.mkdir()
            value = step(place)
            if lasts(value):
                write_json(memo, value)
            else:
                self._for_now[place] = value
        return self._for_now.get(place) or _MEMO.read(memo)


@contextlib.contextmanager
def open_workspace(out: Path, identity: object) -> Iterator[Workspace]:
    """Work left by a run with another `identity` is thrown away."""
    home = out.with_name(f".{out.name}.jetbench-work")
    home.mkdir(parents=True, exist_ok=True)
    lock, is_ours = os.open(home, os.O_RDONLY), False
    try:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"Another jetbench is tuning into {out}. Wait for it.") from None
        is_ours = True
        folder = Workspace(home).place(identity, str(home))
        for stale in set(home.iterdir()) - {folder}:
            shutil.rmtree(stale, ignore_errors=True)
        folder.mkdir(exist_ok=True)
        yield Workspace(folder)
    finally:
        if is_ours and not any(home.glob("*/*.json")):  # There is nothing to resume from.
            shutil.rmtree(home, ignore_errors=True)
        os.close(lock)
