"""Feeds from the user's .npy or .npz file."""

from typing import Any, Dict, Iterator, List, Sequence

import numpy as np

from ..runtimes.base import Arrays, BadInput, Spec
from .generated import numpy_dtype
from .shapes import UNNAMED, Shapes, fits
from .stored import StoredArray, stored_arrays

MOST_FEED_BYTES = 64 * 2**20  # A small board needs its memory for the model.


def bytes_in(feed: Arrays) -> int:
    return sum(
        sum(map(len, array.flat)) if array.dtype.kind == "O" else array.nbytes
        for array in feed.values()
    )


class ArrayFeeds:
    """`count` feeds, made of `items` inputs where they are batches."""

    def __init__(self, path: str, shapes: Shapes) -> None:
        self._samples = _samples_in(path, shapes)
        counts = {each.count for each in self._samples.values()} - {1}
        if len(counts) > 1:
            listed = ", ".join(f"{each.count} for {name}" for name, each in self._samples.items())
            raise BadInput(f"The arrays in {path} hold different numbers of samples: {listed}.")
        self.count = counts.pop() if counts else 1
        self.items = max(each.items for each in self._samples.values())

    def first(self, most: int) -> List[Arrays]:
        kept = min(self.count, most)
        if kept > 1:
            kept = max(1, min(kept, MOST_FEED_BYTES // max(bytes_in(self.first(1)[0]), 1)))
        taken = {name: each.first(kept) for name, each in self._samples.items()}
        return [{name: taken[name][index] for name in taken} for index in range(kept)]

    def at(self, places: Sequence[int]) -> Iterator[Arrays]:
        """In one pass over the file, so the places must rise."""
        columns = (each.at(places) for each in self._samples.values())
        return (dict(zip(self._samples, arrays)) for arrays in zip(*columns))


def _samples_in(path: str, shapes: Shapes) -> Dict[str, "_Samples"]:
    arrays = stored_arrays(path)
    if len(arrays) == len(shapes.specs) == 1:
        arrays = {UNNAMED: arrays.popitem()[1]}
    specs = {name: shapes.spec_named(name, path) for name in arrays}
    missing = [spec for spec in shapes.specs if spec not in specs.values()]
    if missing:
        raise BadInput(f"{path} has no array for the input {missing[0]}.")
    return {
        specs[name].name: _Samples(specs[name], array, shapes, path)
        for name, array in arrays.items()
    }


class _Samples:
    """An array read as one sample, as samples along its first axis, or as whole batches."""

    def __init__(self, spec: Spec, array: StoredArray, shapes: Shapes, path: str) -> None:
        self._spec = spec._replace(shape=shapes.given.get(spec.name, spec.shape))
        self._array, self._path = array, path
        shape, ndim = self._spec.shape, len(array.shape)
        if 0 in array.shape:
            raise BadInput(f"The array for {spec.name} in {path} is empty.")
        self._is_one, self._rows = shape is None or (shape == [] and ndim == 0), 0
        if not self._is_one and (not fits(self._spec, array.shape[1:]) or ndim == len(shape or ())):
            self._is_one, self._rows = ndim == len(shape or ()) - 1, shapes.rows(spec)
            row = array.shape if self._is_one else array.shape[1:]
            if not (shape and fits(self._spec._replace(shape=shape[1:]), row)):
                raise BadInput(
                    f"The array of shape {list(array.shape)} in {path} "
                    f"does not fit the input {self._spec}."
                )
        self._length = 1 if self._is_one else array.shape[0]
        self.count = -(-self._length // (self._rows or 1))
        self._row = array.shape if self._is_one else array.shape[1:]
        self.items = self._length * (1 if self._rows or not self._row else self._row[0])

    def first(self, count: int) -> List[Any]:
        """Where the rows run out, they start again."""
        wanted = min(count, self.count) * (self._rows or 1)
        held = min(wanted, self._length)
        dtype = object if self._spec.dtype == "string" else numpy_dtype(self._spec)
        rows, filled = np.empty((wanted, *self._row), dtype), 0
        for piece in self._array.values(None if self._is_one else held):
            rows.reshape(-1)[filled : filled + len(piece)] = self._converted(piece)
            filled += len(piece)
        for index in range(held, wanted):
            rows[index] = rows[index - held]
        feeds = rows.reshape(-1, self._rows, *rows.shape[1:]) if self._rows else rows
        distinct = [feeds[index, ...] for index in range(len(feeds))]
        return [distinct[index % len(distinct)] for index in range(count)]

    def at(self, places: Sequence[int]) -> Iterator[Any]:
        if self.count == 1:
            yield from self.first(1) * len(places)
            return
        shape = (self._rows, *self._row) if self._rows else self._row
        for values in self._array.stretches(int(np.prod(shape)), places):
            yield np.resize(self._converted(values), shape)

    def _converted(self, array: Any) -> Any:
        is_text = array.dtype.kind in "SU"
        if is_text and self._spec.dtype == "string":
            return array.astype(object)
        if array.dtype.kind in "biuf" and self._spec.dtype != "string":
            converted = np.asarray(array, numpy_dtype(self._spec))
            if converted.dtype.kind in "fc" or np.array_equal(converted, array):
                return converted
        raise BadInput(
            f"The {array.dtype} values in {self._path} cannot be given "
            f"to the input {self._spec} without changing them. Convert them first."
        )
