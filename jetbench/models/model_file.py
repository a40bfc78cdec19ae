"""A model on disk."""

import os
from typing import List, NamedTuple, Optional

from jetbench.record import Facts


class ModelFile(NamedTuple):
    path: str
    format: str  # saved_model, h5, keras, graph_def, tflite or onnx
    tags: Optional[List[str]] = None  # Of the SavedModel's graph for serving.

    @property
    def name(self) -> str:
        return os.path.basename(os.path.abspath(self.path))

    def files(self) -> List[str]:
        """What loading reads; a SavedModel's folder may hold other things too."""
        if self.format != "saved_model":
            return [self.path]
        found = [os.path.join(self.path, f"saved_model.{ending}") for ending in ("pb", "pbtxt")]
        for part in ("variables", "assets"):
            for folder, _, names in os.walk(os.path.join(self.path, part)):
                found += (os.path.join(folder, name) for name in names)
        return sorted(filter(os.path.isfile, found))

    def facts(self) -> Facts:
        size_mib = sum(map(os.path.getsize, self.files())) / 2**20
        return {"path": self.path, "format": self.format, "size_mib": size_mib}
