"""Guards for JSON that someone else may have written."""

import json
import sys
from typing import Any, Iterator

_MAX_DIGITS = 20


class Damaged(Exception):
    """The message says what is wrong."""


def parse_json(data: bytes) -> Any:
    """Raises ValueError or RecursionError, as `json.loads` does."""
    return json.loads(data, parse_int=_short_integer)


def checked_values(value: Any, most_depth: int, depth: int = 0) -> Iterator[Any]:
    """The value and all within it. Raises Damaged where it nests too deep, or is not finite."""
    yield value
    if isinstance(value, (dict, list)):
        if depth == most_depth:
            raise Damaged(f"it nests deeper than {most_depth} levels")
        for item in value.values() if isinstance(value, dict) else value:
            yield from checked_values(item, most_depth, depth + 1)
    elif isinstance(value, (int, float)) and not abs(value) <= sys.float_info.max:
        raise Damaged("a number is not finite")


def _short_integer(digits: str) -> int:
    if len(digits) > _MAX_DIGITS:  # Converting a long one takes quadratic time.
        raise ValueError(f"a number has over {_MAX_DIGITS} digits")
    return int(digits)
