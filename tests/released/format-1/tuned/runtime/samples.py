"""Stores lists of feeds or outputs in an .npz file, without pickle."""

import json
from typing import Any, List

import numpy as np

from .base import Arrays

_END = b"."  # numpy drops the zero bytes at the end of a string; this guards them.


def save_samples(path: str, samples: List[Arrays]) -> None:
    names = list(samples[0])
    arrays = {
        f"{row}_{column}": _storable(np.asarray(sample[name]))
        for row, sample in enumerate(samples)
        for column, name in enumerate(names)
    }
    with open(path, "wb") as file:
        np.savez(file, index=np.array(json.dumps([len(samples), names])), **arrays)


def read_samples(path: str) -> List[Arrays]:
    with np.load(path, allow_pickle=False) as stored:
        count, names = json.loads(str(stored["index"]))
        return [
            {name: _restored(stored[f"{row}_{column}"]) for column, name in enumerate(names)}
            for row in range(count)
        ]


def _storable(array: Any) -> Any:
    if array.dtype.kind not in "OSU":
        return array
    texts = [(text.encode() if isinstance(text, str) else text) + _END for text in array.flat]
    return np.array(texts, dtype="S").reshape(array.shape)


def _restored(array: Any) -> Any:
    if array.dtype.kind != "S":
        return array
    return np.array([bytes(text)[:-1] for text in array.flat], dtype=object).reshape(array.shape)
