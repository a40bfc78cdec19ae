"""Keras lets an input have a last axis of size 1 too few, or too many."""

from typing import Any


def with_rank(value: Any, rank: int) -> Any:
    """An array or a tensor as Keras would pass it on to an input of this rank."""
    if len(value.shape) == rank - 1:
        return value[..., None]
    return value[..., 0] if len(value.shape) == rank + 1 and value.shape[-1] == 1 else value
