"""Checks the values of an imported run. Each function raises ValueError with the reason."""

import datetime
import re
from typing import Any, Collection, Mapping, Optional

from jetbench.history.runs import METRICS, STORED_VERDICTS, Figure, Series, StoredRun

RUN_FIELDS = ("run", "board_id", "board_kind", "started", "verdict")
FIGURE_FIELDS = (*Series._fields, "value", "trials")
_LONGEST_TEXT = 255
_LARGEST = 1e12
_LARGEST_BATCH = 2**31
_MOMENT = re.compile(
    r"(\d{4})[-/](\d\d?)[-/](\d\d?)[T ](\d\d?):(\d\d)(?::(\d\d)(?:\.\d+)?)?"
    r" ?(?:Z|UTC|([-+])(\d\d):?(\d\d))?",
    re.IGNORECASE,
)


def run_of(fields: Mapping[str, Any]) -> StoredRun:
    """Without its figures or its record."""
    run, board_id, kind, started = (_text(fields, name) for name in RUN_FIELDS[:4])
    verdict = _one_of(fields, "verdict", STORED_VERDICTS)
    return StoredRun(run, board_id, kind, _moment(started), verdict, [], None)


def figure_of(fields: Mapping[str, Any]) -> Figure:
    trials = fields.get("trials")
    if not (isinstance(trials, list) and trials):
        raise ValueError("trials is not a list of numbers")
    series = Series(
        _text(fields, "model"),
        _text(fields, "variant"),
        _one_of(fields, "device", ("cpu", "gpu")) if fields.get("device") else None,
        _batch(fields.get("batch")),
        _one_of(fields, "metric", METRICS),
    )
    value = _positive("value", fields.get("value"))
    return Figure(series, value, [_positive("a trial", trial) for trial in trials])


def _text(fields: Mapping[str, Any], name: str) -> str:
    text = fields.get(name)
    if text in (None, ""):
        raise ValueError(f"{name} is missing")
    if not (isinstance(text, str) and 0 < len(text) <= _LONGEST_TEXT and text.isprintable()):
        raise ValueError(f"{name} must be 1 to {_LONGEST_TEXT} printable characters")
    return text


def _one_of(fields: Mapping[str, Any], name: str, words: Collection[str]) -> str:
    word = _text(fields, name).lower()
    if word not in words:
        raise ValueError(f"{name} is {word!r}, which is none of {', '.join(words)}")
    return word


def _positive(name: str, number: Any) -> float:
    if number is None:
        raise ValueError(f"{name} is missing")
    if type(number) not in (int, float) or not 1 / _LARGEST < number < _LARGEST:
        raise ValueError(f"{name} must be a number above 0, not {str(number)[:40]!r}")
    return float(number)


def _batch(size: Any) -> Optional[int]:
    if size is None:
        return None
    if _positive("batch", size) % 1 or size > _LARGEST_BATCH:
        raise ValueError(f"batch must be a whole number up to {_LARGEST_BATCH}, not {size}")
    return int(size)


def _moment(text: str) -> str:
    """A time with no zone is UTC, as it was when exported."""
    found = _MOMENT.fullmatch(text)
    try:
        if found:
            year, month, day, hour, minute, second = (int(part or 0) for part in found.groups()[:6])
            sign, hours, minutes = found.groups("0")[6:]
            ahead = datetime.timedelta(hours=int(hours), minutes=int(minutes))
            moment = datetime.datetime(year, month, day, hour, minute, second)
            return (moment + ahead if sign == "-" else moment - ahead).isoformat() + "Z"
    except (ValueError, OverflowError):
        pass
    raise ValueError(f"started is {text!r}; write it year first, as in 2025-03-31T02:00:00Z")
