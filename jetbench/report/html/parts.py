"""What a page has beyond a report's blocks. Strings are plain text, never markup."""

from typing import NamedTuple, Optional, Sequence, Tuple, Union

from jetbench.report.blocks import Block

Point = Tuple[float, Optional[float]]  # None breaks a line.
Tick = Tuple[float, str]

# A tone is a class in page.css: main, second, third, good, warning, error or muted.


class Axis(NamedTuple):
    low: float
    high: float
    ticks: Sequence[Tick]


class Series(NamedTuple):
    points: Sequence[Point]
    tone: str = "main"
    joined: bool = True
    dotted: bool = False


class Band(NamedTuple):
    """A stretch of the x axis, shaded up to `top` or all the way. Without width, a rule."""

    start: float
    end: float
    label: str = ""
    tone: str = "muted"
    top: Optional[float] = None


class Label(NamedTuple):
    x: float
    y: float
    text: str


class Plot(NamedTuple):
    title: str
    x: Axis
    y: Axis
    series: Sequence[Series] = ()
    bands: Sequence[Band] = ()
    labels: Sequence[Label] = ()
    x_title: str = ""
    height: int = 160  # Without the margins.


class Bar(NamedTuple):
    label: str
    start: float
    end: float
    figure: str
    tone: str = "main"
    interval: str = ""  # The figure's 95% interval, in words and as the bounds of `end`.
    low: Optional[float] = None
    high: Optional[float] = None


class Bars(NamedTuple):
    title: str
    bars: Sequence[Bar]


class StackedBar(NamedTuple):
    title: str
    bars: Sequence[Bar]  # End to end.


Panel = Union[Plot, Bars, StackedBar]


class Figure(NamedTuple):
    panels: Sequence[Panel]
    caption: str = ""
    legend: Sequence[Tuple[str, str]] = ()  # Tones and their meanings.


class Note(NamedTuple):
    """The page's word about itself, such as what it left out."""

    text: str


Part = Union[Block, Figure, Note]

# What reading a record raises when a detail is missing or of the wrong type.
ODD_DETAILS = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)
