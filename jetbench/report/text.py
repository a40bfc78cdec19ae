"""Text as people read it, kept from acting on a terminal or a page."""

import itertools
import re
from typing import Iterator, List, Tuple

from jetbench.record import Metric, number
from jetbench.record.types.model import Tensor

_CODE_INDENT = "    "
# Control characters but the line feed, and the marks that reverse the direction of text.
_ACTING = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    return _ACTING.sub(lambda match: ascii(match.group())[1:-1], text.expandtabs())


def one_line(text: str) -> str:
    return printable(text).replace("\n", "\\n")


def prose_and_code(text: str) -> Iterator[Tuple[bool, List[str]]]:
    """Runs of lines, each with whether it is code; code loses its indent."""
    lines = [line for line in printable(text).split("\n") if line.strip()]
    for is_code, run in itertools.groupby(lines, lambda line: line.startswith(_CODE_INDENT)):
        yield is_code, [line[len(_CODE_INDENT) :] if is_code else line for line in run]


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[:most]} ..."


def interval(metric: Metric) -> str:
    if metric.low is None or metric.high is None:
        return ""
    return f"{number(metric.low)} to {number(metric.high)}"


def typed_shape(tensor: Tensor) -> str:
    """As in float32[?,224,224,3]."""
    if tensor["shape"] is None:
        return f"{tensor['dtype']}[any shape]"
    sizes = ",".join("?" if size is None else str(size) for size in tensor["shape"])
    return f"{tensor['dtype']}[{sizes}]"
