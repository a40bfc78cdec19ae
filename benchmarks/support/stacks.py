"""The interpreters of the stacks, shared with scripts/test."""

import functools

from scripts.bootstrap.interpreters import base_python
from scripts.bootstrap.stacks import STACKS, development_python, ready_made, stack_named

__all__ = ["STACKS", "python_of"]


@functools.lru_cache(maxsize=None)
def python_of(stack: str) -> str:
    """It has TensorFlow and jetbench's libraries. The first call may take minutes to set it up."""
    return ready_made(stack) or development_python(base_python(stack_named(stack).python))
