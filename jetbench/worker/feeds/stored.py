"""The arrays in a .npy or .npz file, of which only the rows that are used get read."""

import contextlib
import functools
import os
import zipfile
from typing import IO, Any, Callable, Dict, Iterator, Optional, Sequence, Tuple

import numpy as np
from numpy.lib.format import read_array_header_1_0, read_array_header_2_0, read_magic

from ..runtimes.base import BadInput
from .shapes import UNNAMED

_PIECE_BYTES = 2**18


class StoredArray:
    """numpy would load all of an array in a .npz, and mapped pages count as the model's memory."""

    def __init__(self, path: str, opener: Callable[[], IO[bytes]], size: int) -> None:
        self._path, self._opener = path, opener
        with self._opened() as (_, header):
            self.shape, self._is_fortran, self.dtype = header
            if self.dtype.hasobject:
                raise ValueError("they would have to be unpickled")
            if np.prod(self.shape, dtype=float) * self.dtype.itemsize > size:
                raise EOFError("it is cut short")

    def values(self, rows: Optional[int]) -> Iterator[Any]:
        """Those of the first rows, or of all, in C order and in flat pieces."""
        shape = self.shape if rows is None else (rows, *self.shape[1:])
        count = int(np.prod(shape))
        with self._opened() as (file, _):
            if self._is_fortran and len(shape) > 1:  # Each row is spread over the whole file.
                total = self.shape[0]
                pieces = self._pieces(file, count // shape[0] * total, total)
                kept = [piece.reshape(-1, total)[:, : shape[0]].copy() for piece in pieces]
                yield np.concatenate(kept).reshape(shape[::-1]).T.ravel()
            else:
                yield from self._pieces(file, count, 1)

    def stretches(self, length: int, places: Sequence[int]) -> Iterator[Any]:
        """Of all the values cut into this length, those at these rising places."""
        pieces, start = self.values(None), 0
        piece = next(pieces)
        for place in places:
            parts, begin, end = [], place * length, (place + 1) * length
            while True:
                if start + len(piece) > begin:
                    parts.append(piece[max(begin - start, 0) : end - start])
                following = next(pieces, None) if start + len(piece) < end else None
                if following is None:
                    break
                start, piece = start + len(piece), following
            yield np.concatenate(parts)

    def _pieces(self, file: IO[bytes], count: int, unit: int) -> Iterator[Any]:
        step = unit * max(1, _PIECE_BYTES // (unit * self.dtype.itemsize))
        for start in range(0, count, step):
            length = min(step, count - start)
            yield np.frombuffer(file.read(length * self.dtype.itemsize), self.dtype, length)

    @contextlib.contextmanager
    def _opened(self) -> Iterator[Tuple[IO[bytes], Any]]:
        with _explaining(self._path), self._opener() as file:
            is_first = read_magic(file) == (1, 0)
            yield file, (read_array_header_1_0 if is_first else read_array_header_2_0)(file)


def stored_arrays(path: str) -> Dict[str, StoredArray]:
    with _explaining(path), open(path, "rb") as file:
        if file.read(2) != b"PK":
            return {UNNAMED: StoredArray(path, lambda: open(path, "rb"), os.path.getsize(path))}
        archive = zipfile.ZipFile(path)
    return {
        member.filename.rpartition(".npy")[0]: StoredArray(
            path, functools.partial(archive.open, member), member.file_size
        )
        for member in archive.infolist()
    }


@contextlib.contextmanager
def _explaining(path: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # zipfile, zlib and numpy's parser raise many kinds for damage.
        raise BadInput(
            f"{path} is damaged, or holds Python objects rather than plain arrays ({error}). "
            "Write it again with numpy.save or numpy.savez."
        ) from error
