"""Tells a model's pictures from the other files in a folder."""

import os
import re
from typing import List

# With those of phones, which get a message rather than being passed over.
_ENDINGS = re.compile(r"\.(jpe?g|jfif|png|bmp|webp|tiff?|gif|p[bgnp]m|hei[cf]|avif)$", re.I)
_VIDEO_ENDINGS = re.compile(
    r"\.(mp4|m4v|mov|avi|mkv|webm|mpe?g|m?ts|flv|wmv|h26[45]|mjpe?g)$", re.I
)


def is_video(name: str) -> bool:
    return bool(_VIDEO_ENDINGS.search(name))


def is_picture(name: str) -> bool:
    return bool(_ENDINGS.search(name))


def pictures_in(folder: str) -> List[str]:
    """In the order of their numbers. If it has none of its own, those of the folders in it."""
    return _own_pictures(folder) or [
        path
        for inner in _entries(folder)
        if os.path.isdir(inner) and os.access(inner, os.R_OK)  # Not lost+found.
        for path in _own_pictures(inner)
    ]


def _own_pictures(folder: str) -> List[str]:
    return [path for path in _entries(folder) if is_picture(path) and not os.path.isdir(path)]


def _entries(folder: str) -> List[str]:
    """macOS leaves a hidden "._" twin beside each file that it copies, or under __MACOSX."""
    names = [name for name in os.listdir(folder) if not name.startswith(".")]
    names.sort(key=lambda name: re.sub(r"\d+", lambda digits: digits.group().zfill(20), name))
    return [os.path.join(folder, name) for name in names]
