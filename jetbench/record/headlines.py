"""The results that stand for a model, as against the other ways of calling it."""

from typing import List, Optional

from jetbench.record.contents import Holds, contents_of
from jetbench.record.result import Result
from jetbench.record.run import Record
from jetbench.record.types.details import Tuning
from jetbench.record.types.telemetry import Events

OTHER_CALL_STYLES = ("predict", "predict_on_batch", "eager")
TOGETHER, ALONE, GROUP = "together", "alone", "group"  # A group's members, and the whole.
ASIDES = (*OTHER_CALL_STYLES, ALONE)


def headlines(record: Record) -> List[Result]:
    """The finished results, one for each batch size."""
    return [each for each in record.results if each.status == "ok" and each.variant not in ASIDES]


def headline(record: Record) -> Optional[Result]:
    return next(iter(headlines(record)), None)


def figure(result: Optional[Result], metric: str) -> float:
    """For comparing with a threshold only: what was not measured passes none."""
    value = result.value(metric) if result else None
    return float("nan") if value is None else value


def events_of(record: Record) -> List[Events]:
    """What disturbed each of the record's trials."""
    return [trial for result in record.results for trial in result.details.get("events", [])]


def has_failed(record: Record) -> bool:
    """A candidate that fails is one of the things that tuning sets out to learn.

    One in a log that was only read is a finding.
    """
    if Holds.LOG_FILE in contents_of(record):
        return False
    needed = record.results[:1] if "tuning" in record.details else record.results
    return any(result.status == "failed" for result in needed)


def is_undecided(tuning: Tuning) -> bool:
    """The original stands only because a candidate had too few rounds to prove its gain."""
    return "unproven" in tuning and tuning["winner"] == tuning["baseline"]
