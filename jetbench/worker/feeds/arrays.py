"""Feeds from the user's .npy or .npz file."""

import zipfile
from typing import Any, Dict, List, Tuple

import numpy as np

from ..runtimes.base import Arrays, BadInput, Spec
from .generated import numpy_dtype
from .shapes import UNNAMED, Shapes, fits

# Inputs count towards the worker's memory, which a small board needs for the model.
MOST_FEED_BYTES = 64 * 2**20


def feeds_from_arrays(path: str, shapes: Shapes, most: int) -> Tuple[List[Arrays], int]:
    """The first feeds that the file holds, and how many it holds."""
    arrays = _read(path)
    if len(arrays) == len(shapes.specs) == 1:
        arrays = {UNNAMED: arrays.popitem()[1]}
    specs = {name: shapes.spec_named(name, path) for name in arrays}
    missing = [spec for spec in shapes.specs if spec not in specs.values()]
    if missing:
        raise BadInput(f"{path} has no array for the input {missing[0]}.")
    samples = {name: _Samples(specs[name], array, shapes, path) for name, array in arrays.items()}
    counts = {each.count for each in samples.values()} - {1}
    if len(counts) > 1:
        listed = ", ".join(f"{each.count} for {name}" for name, each in samples.items())
        raise BadInput(f"The arrays in {path} hold different numbers of samples: {listed}.")
    available = counts.pop() if counts else 1

    def feed(index: int) -> Arrays:
        return {specs[name].name: each.take(index) for name, each in samples.items()}

    size = sum(array.nbytes for array in feed(0).values())
    kept = min(available, most, max(1, MOST_FEED_BYTES // max(size, 1)))
    return [feed(index) for index in range(kept)], available


def _read(path: str) -> Dict[str, Any]:
    try:
        content = np.load(path, mmap_mode="r", allow_pickle=False)
        return {UNNAMED: content} if isinstance(content, np.ndarray) else dict(content)
    except (OSError, ValueError, EOFError, zipfile.BadZipFile) as error:
        raise BadInput(
            f"{path} is damaged, or holds Python objects rather than plain arrays ({error}). "
            "Write it again with numpy.save or numpy.savez."
        ) from error


class _Samples:
    """An array read as one sample, as samples along its first axis, or as whole batches."""

    def __init__(self, spec: Spec, array: Any, shapes: Shapes, path: str) -> None:
        self._spec = spec._replace(shape=shapes.given.get(spec.name, spec.shape))
        self._path = path
        shape = self._spec.shape
        if array.size == 0:
            raise BadInput(f"The array for {spec.name} in {path} is empty.")
        self._array, self._rows = array, 0
        if shape is None or (shape == [] and array.ndim == 0):
            self._array = array[np.newaxis]
        elif not fits(self._spec, array.shape[1:]) or array.ndim == len(shape):
            self._rows = shapes.rows(spec)
            if array.ndim == len(shape) - 1:
                self._array = array[np.newaxis]
            if not shape or not fits(self._spec._replace(shape=shape[1:]), self._array.shape[1:]):
                raise BadInput(
                    f"The array of shape {list(array.shape)} in {path} "
                    f"does not fit the input {self._spec}."
                )
        self.count = -(-len(self._array) // (self._rows or 1))

    def take(self, index: int) -> Any:
        index %= self.count
        if not self._rows:
            return self._converted(np.asarray(self._array[index]))
        rows = np.arange(index * self._rows, (index + 1) * self._rows) % len(self._array)
        return self._converted(self._array[rows])

    def _converted(self, array: Any) -> Any:
        is_text = array.dtype.kind in "SU"
        if is_text and self._spec.dtype == "string":
            return array.astype(object)
        if array.dtype.kind in "biuf" and self._spec.dtype != "string":
            converted = np.array(array, dtype=numpy_dtype(self._spec), order="C")
            if converted.dtype.kind in "fc" or np.array_equal(converted, array):
                return converted
        raise BadInput(
            f"The {array.dtype} values in {self._path} cannot be given "
            f"to the input {self._spec} without changing them. Convert them first."
        )
