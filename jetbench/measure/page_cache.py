"""Puts a model's files into the page cache, or takes them out. Neither needs root."""

import ctypes
import mmap
import os
from typing import Iterable


def warm(paths: Iterable[str]) -> None:
    for path in paths:
        with open(path, "rb") as file:
            while file.read(2**20):
                pass


def evict(paths: Iterable[str]) -> float:
    """Returns the share of their pages that stayed, as all do on a RAM disk."""
    pages = b"".join(_evict(path) for path in paths if os.path.getsize(path))
    return sum(page & 1 for page in pages) / len(pages)


def _evict(path: str) -> bytes:
    with open(path, "rb") as file:
        os.fsync(file.fileno())  # The kernel keeps pages that are not yet on disk.
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY) as mapping:
            cached = ctypes.create_string_buffer(-(-len(mapping) // mmap.PAGESIZE))
            address = ctypes.c_void_p(ctypes.addressof(ctypes.c_char.from_buffer(mapping)))
            if ctypes.CDLL(None).mincore(address, ctypes.c_size_t(len(mapping)), cached) != 0:
                return b"\x01" * len(cached)  # Not known to be gone.
            return cached.raw
