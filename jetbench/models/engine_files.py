"""TensorRT's engines, bare or behind the header that Ultralytics gives them."""

import os

ENDINGS = (".engine", ".plan", ".trt")
_MARKS = (b"ftrt", b"ptrt")


def is_engine(path: str, head: bytes) -> bool:
    """NVIDIA does not document the mark of every release, so the name counts too."""
    if head[:4] in _MARKS or path.lower().endswith(ENDINGS):
        return True
    start = 4 + int.from_bytes(head[:4], "little")
    if head[4:5] != b"{" or start > os.path.getsize(path):
        return False
    with open(path, "rb") as file:
        file.seek(start)
        return file.read(4) in _MARKS
