"""Finds what --input names, and says what is wrong with it before a model is loaded."""

import os
import re
from typing import List

from jetbench.compat import Json
from jetbench.errors import InputError

MOST_SAMPLES = 64  # Enough to defeat caches; decoding more only delays the run.
_IMAGE_ENDINGS = (".jpg", ".jpeg", ".png")
_ARRAY_MAGICS = (b"\x93NUMPY", b"PK")
_WANTED = "Give a .npy or .npz file, or a folder of JPEG or PNG frames."


def describe_input(path: str, scratch: str) -> Json:
    """The keys of a worker's input request that say where the values come from."""
    try:
        if os.path.isdir(path):
            files = _frames_in(path)
        elif not os.path.isfile(path):
            raise InputError(f"The input {path} does not exist. {_WANTED}")
        else:
            with open(path, "rb") as file:
                if file.read(8).startswith(_ARRAY_MAGICS):
                    return {"arrays": path}
            if not path.lower().endswith(_IMAGE_ENDINGS):
                raise InputError(f"The input {path} holds neither arrays nor an image. {_WANTED}")
            files = [path]
    except OSError as error:
        raise InputError(f"Cannot read the input {path}: {error.strerror}.") from error
    frames = [
        {"file": file, "array": os.path.join(scratch, f"frame{index}.npy")}
        for index, file in enumerate(files[:MOST_SAMPLES])
    ]
    return {"frames": frames, "frame_count": len(files)}


def _frames_in(folder: str) -> List[str]:
    # macOS leaves a hidden "._" twin beside each file that it copies.
    names = [
        name
        for name in os.listdir(folder)
        if name.lower().endswith(_IMAGE_ENDINGS) and not name.startswith(".")
    ]
    if not names:
        raise InputError(f"The input folder {folder} has no JPEG or PNG file in it. {_WANTED}")
    names.sort(key=lambda name: re.sub(r"\d+", lambda digits: digits.group().zfill(20), name))
    return [os.path.join(folder, name) for name in names]
