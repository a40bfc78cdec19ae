"""A record's `log`."""

from typing import Any, Dict, List

from jetbench.compat import NotRequired, TypedDict

NumberedLine = List[Any]  # Its number, then its text.


class Example(TypedDict):
    lines: List[NumberedLine]
    value: NotRequired[str]


class Sighting(TypedDict):
    count: int
    numbers: List[int]
    last: int
    examples: List[Example]


class PlacedOp(TypedDict):
    op: str
    device: str
    runs: int  # Eager executions.
    nodes: int  # Graph nodes placed.
    line: int


class Stall(TypedDict):
    seconds: float
    before: NumberedLine
    after: NumberedLine


class LoggedFigure(TypedDict):
    samples: int
    sum: float
    min: float
    min_line: int
    max: float
    max_line: int
    mean: float


class TegrastatsLog(TypedDict):
    samples: int
    sensors: List[str]
    figures: Dict[str, LoggedFigure]


class Log(TypedDict):
    lines: int
    tensorflow_lines: int
    signs: Dict[str, Sighting]  # By the name of each known message.
    placement: List[PlacedOp]
    stalls: List[Stall]
    tegrastats: NotRequired[TegrastatsLog]
