"""Finds the file behind a model that a program read itself, and handed over as bytes."""

import os
import sys
from typing import Any, Iterator, Optional

_SEARCHED_FRAMES = 12
_FILE_CLASSES = ("BufferedReader", "GFile", "FastGFile")


def file_of_size(size: int) -> Optional[str]:
    """Among the paths and files that the calling code has at hand."""
    for value in _values_at_hand():
        path = value.name if type(value).__name__ in _FILE_CLASSES else value
        is_path = issubclass(type(path), (str, os.PathLike)) and "\0" not in str(path)
        if is_path and os.path.isfile(path) and os.path.getsize(path) == size:
            return str(path)
    return None


def _values_at_hand() -> Iterator[Any]:
    frame: Any = sys._getframe(2)
    for _ in range(_SEARCHED_FRAMES):
        if frame:
            values = [*frame.f_locals.values(), *frame.f_code.co_consts]
            yield from values
            for holder in values:  # Such as `self`, or what argparse gave.
                if type(holder).__name__ == "Namespace" or holder is frame.f_locals.get("self", 0):
                    yield from list(getattr(holder, "__dict__", {}).values())
            frame = frame.f_back
    yield from sys.argv
