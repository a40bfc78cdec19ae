"""Text as people read it, kept from acting on a terminal or a page."""

import itertools
import re
from typing import Iterator, List, Sequence, Tuple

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


def counted(count: int, noun: str) -> str:
    return f"{count or 'no'} {noun}{'s' * (count != 1)}"


def some_of(names: Sequence[str], most: int = 3, between: str = ", ") -> str:
    more = f"{between.strip(', ')} and {len(names) - most} more" if len(names) > most else ""
    return between.join(names[:most]) + more


def duration_text(seconds: float) -> str:
    """Roughly, for a wait."""
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} minutes" if seconds < 7200 else f"{seconds / 3600:.0f} hours"


def interval(metric: Metric) -> str:
    if metric.low is None or metric.high is None:
        return ""
    return f"{number(metric.low)} to {number(metric.high)}"


def times_text(ratio: Metric) -> str:
    return f"{number(ratio.value)}x" + (f" ({interval(ratio)})" if interval(ratio) else "")


def typed_shape(tensor: Tensor) -> str:
    """As in float32[?,224,224,3]."""
    if tensor["shape"] is None:
        return f"{tensor['dtype']}[any shape]"
    sizes = ",".join("?" if size is None else str(size) for size in tensor["shape"])
    return f"{tensor['dtype']}[{sizes}]"
