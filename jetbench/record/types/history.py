"""A scheduled run's verdict, and what the store shows."""

from typing import Dict, List, Optional

from jetbench.compat import NotRequired, TypedDict
from jetbench.record.types.result import Estimate


class Change(TypedDict):
    what: str
    before: str
    after: str


class SeriesName(TypedDict):
    model: str
    variant: str
    device: Optional[str]
    batch: Optional[int]
    metric: str


class Gate(SeriesName):
    verdict: str
    value: float
    baseline: Optional[float]
    ratio: Optional[Estimate]
    baseline_runs: int
    measured_again: NotRequired[bool]
    live: NotRequired[Estimate]  # Tonight's model over the baseline's, side by side.
    put_down_to_the_board: NotRequired[bool]  # Against its past alone, it is slower.


class Reference(TypedDict):
    """The fixed workload, timed around one model's processes."""

    ms: List[float]
    ratio: NotRequired[float]  # To what is usual for the board.


class Budget(TypedDict):
    model: str
    batch: Optional[int]
    metric: str
    limit: float
    value: Optional[float]
    met: bool


class UnfinishedRun(TypedDict):
    run: str
    started: str
    rebooted: bool


class ClockReset(TypedDict):
    board_id: str
    run: str
    started: str
    after: str  # The date of the run before it.


class Incidents(TypedDict, total=False):
    """What befell a scheduled run itself."""

    unnamed_board: bool
    unfinished: List[UnfinishedRun]
    failed_commands: List[str]
    unmet_state: List[str]
    busy: List[str]
    still_warm: List[str]
    deadline_s: Optional[float]
    skips_in_a_row: int
    fail_after_skips: int
    slow_nights_in_a_row: int
    not_compared: Dict[str, str]  # Why a model that has changed was not compared live.
    fell_to_the_cpu: List[str]
    not_stored: str
    clock_resets: List[ClockReset]


class ListedRun(TypedDict):
    run: str
    board_id: str
    started: str
    verdict: str


class Point(TypedDict):
    run: str
    started: str
    value: float


class LevelStep(TypedDict):
    run: str
    started: str
    ratio: float
    changes: List[Change]


class BoardSeries(SeriesName):
    board_id: str


class Trend(BoardSeries):
    points: List[Point]
    steps: List[LevelStep]


class FleetRow(BoardSeries):
    board_kind: str
    value: float
    median: float
    ratio: float
    odd: bool
    changes: List[Change]


class ShownBaseline(BoardSeries):
    kind: str
    runs: List[str]
    value: float
