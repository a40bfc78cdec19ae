"""A model on disk."""

import functools
import hashlib
import os
from pathlib import Path
from typing import Callable, Iterable, List, NamedTuple, Optional, Tuple

from jetbench.record.types.model import Model

TUNED_MANIFEST, PREPARED_MANIFEST = "tuned.json", "prepared.json"
_PARTS = {
    "saved_model": ("saved_model.pb*", "variables/*", "assets/**/*"),
    "tuned": ("model.*", "model/**/*", "engines/*"),
    "prepared": (PREPARED_MANIFEST, "*.onnx", "steps/*", "reference/**/*"),
}


class Format(NamedTuple):
    """A kind of model file. Each runtime lists its own."""

    name: str
    title: str
    loader: str  # A module of worker/runtimes/.
    variant: str  # What its result is called.
    spoken: str = ""  # In a list of the files that jetbench takes.
    endings: Tuple[str, ...] = ()
    matches: Optional[Callable[[str, bytes], bool]] = None  # By its path and its first bytes.
    protobuf_field: Optional[int] = None  # Or else by a message that it has at its top.
    needs_its_ending: bool = False  # Its loader goes by the name.
    damage: str = ""  # A pattern for what its loader says of a damaged file.


def listed(formats: Iterable[Format]) -> str:
    *others, last = (each.spoken for each in formats if each.spoken)
    return f"a SavedModel folder, or an {', '.join(others)} or {last} file"


def sha256_of(paths: Iterable[str]) -> str:
    digest = hashlib.sha256()
    for path in paths:
        with open(path, "rb") as file:
            for block in iter(functools.partial(file.read, 2**20), b""):
                digest.update(block)
    return digest.hexdigest()


class ModelFile(NamedTuple):
    path: str
    format: str  # The name of a Format.
    tags: Optional[List[str]] = None  # Of the SavedModel's graph for serving.

    @property
    def name(self) -> str:
        return os.path.basename(os.path.abspath(self.path))

    def files(self) -> List[str]:
        """What loading reads; a model's folder may hold other things too."""
        patterns = _PARTS.get(self.format)
        if patterns is None:
            return [self.path]
        found = (path for pattern in patterns for path in Path(self.path).glob(pattern))
        return sorted(str(path) for path in found if path.is_file())

    def all_files(self) -> List[str]:
        """All that a copy needs. A tuned folder brings its own code."""
        found = Path(self.path).rglob("*") if self.format == "tuned" else []
        return [str(path) for path in found if path.is_file()] or self.files()

    def sha256(self) -> str:
        return sha256_of(self.files())

    def facts(self) -> Model:
        size_mib = sum(map(os.path.getsize, self.files())) / 2**20
        return {"path": self.path, "format": self.format, "size_mib": size_mib}
