"""Serves any batch with a model that was converted for one batch size."""

import numpy as np

from .base import Arrays, Call


def rows_in(feed: Arrays) -> int:
    return next(len(array) for array in feed.values() if array.ndim)


def rows_at(feed: Arrays, start: int, rows: int) -> Arrays:
    """Where they run out, they start again. A scalar, such as a flag, is for all rows."""
    places = np.arange(start, start + rows) % rows_in(feed)
    return {name: array[places] if array.ndim else array for name, array in feed.items()}


def in_batches(call: Call, rows: int) -> Call:
    def call_with_any(feed: Arrays) -> Arrays:
        count = rows_in(feed)
        if count == rows:
            return call(feed)
        if not count:
            raise ValueError("The batch is empty.")
        parts = [call(rows_at(feed, start, rows)) for start in range(0, count, rows)]
        return {name: np.concatenate([part[name] for part in parts])[:count] for name in parts[0]}

    return call_with_any
