"""Keras's two kinds of file."""

import os
import struct
import zipfile

from jetbench.models.damage import truncated

_H5_MAGIC = b"\x89HDF\r\n\x1a\n"
_H5_SIZE_OFFSETS = {0: 40, 1: 44, 2: 28, 3: 28}  # By superblock version.


def is_h5(path: str, head: bytes) -> bool:
    if not head.startswith(_H5_MAGIC):
        return False
    try:
        offset = _H5_SIZE_OFFSETS[head[len(_H5_MAGIC)]]
        (declared,) = struct.unpack_from("<Q", head, offset)
    except (LookupError, struct.error) as error:
        raise truncated(path) from error
    if os.path.getsize(path) < declared:
        raise truncated(path)
    return True


def is_archive(path: str, head: bytes) -> bool:
    if not head.startswith(b"PK"):
        return False
    try:
        with zipfile.ZipFile(path) as archive:
            return {"config.json", "metadata.json"} <= set(archive.namelist())
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise truncated(path) from error
