"""Copies of a suite's models beside the store, so that a later one can be compared live."""

import hashlib
import os
import shutil
import tempfile
from pathlib import Path
from typing import Optional

from jetbench.errors import InputError
from jetbench.models import ModelFile
from jetbench.runtimes.catalogue import recognise

_LARGEST_MIB = 500
_SPARE_MIB = 1000  # A copy must not be what fills a board's card.


class KeptModels:
    """Those of one entry of a suite, on one board."""

    def __init__(self, store_path: str, board_id: str, name: str) -> None:
        key = hashlib.sha256(ascii((board_id, name)).encode()).hexdigest()[:16]
        self._folder = Path(f"{store_path}.models", key)

    def find(self, sha256: str, last_seen_at: Optional[str]) -> Optional[ModelFile]:
        """The original or its copy, whichever is still what was measured."""
        copies = map(str, self._folder.glob("*/*"))
        for path in filter(None, [last_seen_at, *copies]):
            try:
                model = recognise(path)
                if model.sha256() == sha256:
                    return model
            except (InputError, OSError):
                continue
        return None

    def keep(self, model: ModelFile, sha256: str, of_the_baseline: Optional[str]) -> None:
        """This one, which may become the baseline's, and the baseline's. Raises OSError."""
        for other in self._folder.glob("*"):
            if other.name not in (sha256, of_the_baseline):
                shutil.rmtree(str(other))
        size_mib = sum(map(os.path.getsize, model.all_files())) / 2**20
        if (self._folder / sha256).exists() or size_mib > _LARGEST_MIB:
            return
        self._folder.mkdir(parents=True, exist_ok=True)
        if shutil.disk_usage(str(self._folder)).free / 2**20 < size_mib + _SPARE_MIB:
            return
        with tempfile.TemporaryDirectory(dir=str(self._folder)) as scratch:
            draft = Path(scratch, sha256)
            for file in model.all_files():
                copy = Path(
                    os.path.normpath(draft / model.name / os.path.relpath(file, model.path))
                )
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, str(copy))
            draft.rename(self._folder / sha256)
