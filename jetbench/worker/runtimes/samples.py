"""Stores lists of feeds or outputs in an .npz file, without pickle."""

import json
import zipfile
from typing import Any, Iterable, Iterator, List

import numpy as np

from .base import Arrays

_END = b"."  # numpy drops the zero bytes at the end of a string; this guards them.


class SampleWriter:
    """A context manager that takes them one at a time, since they may not all fit in memory."""

    def __init__(self, path: str) -> None:
        self._archive = zipfile.ZipFile(path, "w", allowZip64=True)
        self._count = 0
        self._names: List[str] = []

    def __enter__(self) -> "SampleWriter":
        return self

    def add(self, sample: Arrays) -> None:
        self._names = self._names or list(sample)
        for column, name in enumerate(self._names):
            self._write(f"{self._count}_{column}", _storable(np.asarray(sample[name])))
        self._count += 1

    def __exit__(self, *_: object) -> None:
        with self._archive:
            self._write("index", np.array(json.dumps([self._count, self._names])))

    def _write(self, name: str, array: Any) -> None:
        with self._archive.open(f"{name}.npy", "w", force_zip64=True) as file:
            np.lib.format.write_array(file, array, allow_pickle=False)


def save_samples(path: str, samples: Iterable[Arrays]) -> None:
    with SampleWriter(path) as writer:
        for sample in samples:
            writer.add(sample)


def count_samples(path: str) -> int:
    with np.load(path, allow_pickle=False) as stored:
        return int(json.loads(str(stored["index"]))[0])


def each_sample(path: str) -> Iterator[Arrays]:
    with np.load(path, allow_pickle=False) as stored:
        count, names = json.loads(str(stored["index"]))
        for row in range(count):
            yield {name: _restored(stored[f"{row}_{column}"]) for column, name in enumerate(names)}


def read_samples(path: str) -> List[Arrays]:
    return list(each_sample(path))


def _storable(array: Any) -> Any:
    if array.dtype.kind not in "OSU":
        return array
    texts = [(text.encode() if isinstance(text, str) else text) + _END for text in array.flat]
    return np.array(texts, dtype="S").reshape(array.shape)


def _restored(array: Any) -> Any:
    if array.dtype.kind != "S":
        return array
    return np.array([bytes(text)[:-1] for text in array.flat], dtype=object).reshape(array.shape)
