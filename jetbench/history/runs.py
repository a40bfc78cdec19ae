"""A run as the store and its exports hold it."""

import secrets
from typing import List, NamedTuple, Optional, cast

from jetbench.compat import Json
from jetbench.record import Record, Result, Use, headlines, names_for
from jetbench.record.headlines import figure
from jetbench.record.types.history import SeriesName
from jetbench.stats.ratio import VERDICTS

STORED_VERDICTS = ("no-baseline", *VERDICTS, "skipped", "failed")
METRICS = names_for(Use.STORED)
_BULKY_DETAILS = ("timeline", "over_time")  # Most of a record, and only of use in its own page.


class Series(NamedTuple):
    """Only figures that agree in all of these, on one board, are ever compared."""

    model: str
    variant: str
    device: Optional[str]
    batch: Optional[int]
    metric: str

    def named(self) -> SeriesName:
        return cast(SeriesName, dict(self._asdict()))


class Figure(NamedTuple):
    series: Series
    value: float
    trials: List[float]  # One for each process.


class StoredRun(NamedTuple):
    run: str
    board_id: str
    board_kind: str
    started: str
    verdict: str
    figures: List[Figure]
    record: Optional[Json]  # A run that came from a CSV file has none.


def new_run_id() -> str:
    """The letter keeps a spreadsheet from taking it for a number."""
    return f"r{secrets.token_hex(6)}"


def figures_of(result: Result) -> List[Figure]:
    which = (result.model, result.variant, result.device, result.batch)
    trials = {name: result.trial_figures(name) for name in METRICS if name in result.metrics}
    return [Figure(Series(*which, n), figure(result, n), trials[n]) for n in trials if trials[n]]


def stored_run_of(record: Record) -> StoredRun:
    """A skipped run has no figures, so that nothing can take it into a baseline or a trend."""
    details = record.details
    results = [] if details["verdict"] == "skipped" else headlines(record)
    facts = {key: value for key, value in record.to_dict().items() if key != "history"}
    facts["results"] = [
        {key: value for key, value in result.items() if key not in _BULKY_DETAILS}
        for result in facts["results"]
    ]
    measured_nothing = not results and details["verdict"] != "skipped"
    return StoredRun(
        details["run"],
        details["board_id"],
        record.board.get("name") or "not a Jetson",
        record.started,
        "failed" if measured_nothing else details["verdict"],
        [each for result in results for each in figures_of(result)],
        facts,
    )
