"""Finds out, by calling it, which other batches and sizes the original takes."""

import contextlib
from typing import Any, Callable, Dict, List, Optional, Tuple

import numpy as np

from ..runtimes.accuracy import compare
from ..runtimes.base import Arrays, Call, Spec
from ..runtimes.batches import rows_at, rows_in

_PROBES = 4
_ROUNDING = 0.05  # A batch may be summed in another order.
# From an axis and its size. The first makes a frame of other proportions that strides still divide.
_OTHER_SIZES: List[Callable[[int, int], int]] = [
    lambda axis, size: size + 32 * (1 + axis % 2),
    lambda _, size: size * 2,
    lambda _, size: max(size // 2, 1),
]
_MOST_CHANNELS = 4


def has_independent_rows(
    model: Call, specs: List[Spec], feeds: List[Arrays], is_two_stage: bool
) -> bool:
    """Whether a batch gives just what its inputs give one by one."""
    batched = [spec for spec in specs if feeds[0][spec.name].ndim]
    if not batched or any(spec.shape and spec.shape[0] for spec in batched):
        return False
    pair = [feeds[0], next((f for f in feeds[1:] if shapes_in(f) == shapes_in(feeds[0])), feeds[0])]
    rows = rows_in(feeds[0])
    with contextlib.suppress(Exception):  # Whatever it raises, it does not take this batch.
        joined = model(
            {n: np.concatenate([a, pair[1][n]]) if a.ndim else a for n, a in pair[0].items()}
        )
        if all(array.shape[:1] == (2 * rows,) for array in joined.values()):
            parts = [rows_at(joined, start, rows) for start in (0, rows)]
            found = compare(list(map(model, pair)), parts, _ROUNDING, 0.3, is_two_stage)
            return found.error is not None and found.error <= _ROUNDING
    return False


def at_another_size(
    model: Call, specs: List[Spec], feeds: List[Arrays], first_axis: int
) -> Optional[Tuple[List[Arrays], List[Arrays]]]:
    """Some of the feeds with their open axes resampled, from this one on, and their outputs."""
    for start in range(first_axis, 2):
        axes = {spec.name: _open_axes(spec, feeds[0][spec.name], start) for spec in specs}
        for other_size in _OTHER_SIZES if any(axes.values()) else ():
            resized = [
                {name: _resampled(array, axes[name], other_size) for name, array in feed.items()}
                for feed in feeds[:_PROBES]
            ]
            with contextlib.suppress(Exception):
                return resized, list(map(model, resized))
    return None


def shapes_in(feed: Arrays) -> Dict[str, Any]:
    return {name: array.shape for name, array in feed.items()}


def _open_axes(spec: Spec, array: Any, start: int) -> List[int]:
    """Not the channels of a picture, even where they are not declared."""
    sizes = [None] * array.ndim if spec.shape is None else spec.shape
    is_picture = array.ndim == 4 and array.shape[-1] <= _MOST_CHANNELS
    return [axis for axis in range(start, array.ndim - is_picture) if sizes[axis] is None]


def _resampled(array: Any, axes: List[int], other_size: Callable[[int, int], int]) -> Any:
    for axis in axes:
        size = other_size(axis, array.shape[axis]) if axis else 2 * len(array)
        array = array.take(np.arange(size) * array.shape[axis] // size, axis)
    return array
