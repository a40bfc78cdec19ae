"""Finds what --input names, and says what is wrong with it before a model is loaded."""

import os
from typing import List, Optional

from jetbench.compat import Json
from jetbench.errors import InputError
from jetbench.libraries import require_libraries
from jetbench.models.pictures import is_picture, pictures_in

MOST_SAMPLES = 64  # Enough to defeat caches; decoding more only delays the run.
_ARRAY_MAGICS = (b"\x93NUMPY", b"PK")
_WANTED = "Give a .npy or .npz file, a video, or a folder of frames, such as JPEG or PNG."


class Frames:
    """Decoded here, when a worker asks, since only a loaded model tells which size it takes."""

    def __init__(self, files: List[str], scratch: str) -> None:
        require_libraries("Reading frames", ["PIL"], "use scripts/quickstart")
        from jetbench.measure import pictures

        self.files, self._scratch = files, scratch
        for file in files[:MOST_SAMPLES]:
            pictures.check_picture(file)
        self.request = {"count": min(len(files), MOST_SAMPLES), "available": len(files)}

    def answer(self, question: Json) -> Json:
        """To a question of worker/feeds/frames.py."""
        from jetbench.measure import pictures

        if "size_of" in question:
            width, height = pictures.picture_size(self.files[question["size_of"]])
            return {"width": width, "height": height}
        name = "{index}-{mode}-{width}x{height}".format(**question)
        file, path = self.files[question["index"]], os.path.join(self._scratch, name)
        if os.path.exists(path):  # From an earlier trial.
            return {"path": path}
        if question["mode"] == "encoded":
            content = pictures.encoded_picture(file)
        else:
            image = pictures.picture(file, (question["width"], question["height"]))
            content = image.convert(question["mode"]).tobytes()
        try:
            with open(path, "wb") as decoded:
                decoded.write(content)
        except OSError as error:
            raise InputError(
                f"Cannot keep a decoded frame in {self._scratch}: {error.strerror}. "
                "Make room, or name another folder with TMPDIR."
            ) from error
        return {"path": path}


def frames_at(path: str, scratch: str) -> Optional[Frames]:
    """None for a file of arrays, which the worker reads itself."""
    try:
        if os.path.isdir(path):
            files = pictures_in(path)
            if not files:
                raise InputError(f"The input folder {path} has no picture in it. {_WANTED}")
            return Frames(files, scratch)
        if not os.path.isfile(path):
            raise InputError(f"The input {path} does not exist. {_WANTED}")
        with open(path, "rb") as file:
            if file.read(8).startswith(_ARRAY_MAGICS):
                return None
    except OSError as error:
        raise InputError(f"Cannot read the input {path}: {error.strerror}.") from error
    if not is_picture(path):
        raise InputError(
            f"The input {path} holds neither arrays nor an image nor a video. {_WANTED}"
        )
    return Frames([path], scratch)
