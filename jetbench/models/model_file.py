"""A model on disk."""

import functools
import hashlib
import os
from pathlib import Path
from typing import List, NamedTuple, Optional

from jetbench.record import Facts

TUNED_MANIFEST = "tuned.json"
_PARTS = {
    "saved_model": ("saved_model.pb*", "variables/*", "assets/**/*"),
    "tuned": ("model.*", "model/**/*", "engines/*"),
}


class ModelFile(NamedTuple):
    path: str
    format: str  # saved_model, h5, keras, graph_def, tflite, onnx or tuned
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

    def sha256(self) -> str:
        digest = hashlib.sha256()
        for path in self.files():
            with open(path, "rb") as file:
                for block in iter(functools.partial(file.read, 2**20), b""):
                    digest.update(block)
        return digest.hexdigest()

    def facts(self) -> Facts:
        size_mib = sum(map(os.path.getsize, self.files())) / 2**20
        return {"path": self.path, "format": self.format, "size_mib": size_mib}
