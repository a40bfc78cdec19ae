"""Reads a saved record, which may be damaged, a stranger's, or from a newer jetbench."""

import collections
import os
import time
from typing import Any, Dict, Optional, Union

from jetbench.errors import InputError
from jetbench.record.foreign_json import Damaged, checked_values, parse_json
from jetbench.record.outcomes import SEVERITIES, Finding, Passed, Unchecked
from jetbench.record.result import Facts, Metric, Result
from jetbench.record.run import FORMAT, TIME_FORMAT, Record
from jetbench.version import __version__

MAX_BYTES = 32 * 2**20  # A thousand trials of one model take about 1 MiB.
MAX_DEPTH = 24
_NUMBER = (int, float)

# A shape is a type; a set of the allowed words; a list that holds the shape of its items; or a
# table of the shapes of its entries, where "*" is any name and "?" marks one that may be missing.
_RESULT = {
    **dict.fromkeys(("model", "variant", "device?", "reason?"), str),
    "batch?": int,
    "status": {"ok", "failed", "skipped"},
    "metrics": {"*": {"value": _NUMBER, "low?": _NUMBER, "high?": _NUMBER}},
    "trials?": [{"*": _NUMBER}],
    "events?": [dict],
    "inputs?": [dict],
    "settings?": dict,
}
_FINDING = {
    **dict.fromkeys(("id", "title", "evidence", "fix"), str),
    "severity": set(SEVERITIES),
    "cost_s?": _NUMBER,
}
_RECORD: Dict[str, Any] = {
    **dict.fromkeys(("command", "started?", "jetbench?", "verdict?"), str),
    "board": {"name?": str, "power_mode?": dict},
    "stack": dict.fromkeys(("python?", "tensorflow?", "protobuf?"), dict),
    "method?": dict,
    "results": [_RESULT],
    "findings": [_FINDING],
    "passed?": [dict.fromkeys(Passed._fields, str)],
    "unchecked": [dict.fromkeys(Unchecked._fields, str)],
    "silenced?": [str],
}
_RESULT_KEYS = set(Result("", "", reason="any").to_dict())
_RECORD_KEYS = set(Record("").to_dict())


def read_record(path: Union[str, "os.PathLike[str]"]) -> Record:
    """The record that --save or --json wrote."""
    name = repr(os.fspath(path))
    try:
        with open(path, "rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}.") from None
    if len(data) > MAX_BYTES:
        raise InputError(f"{name} is over {MAX_BYTES // 2**20} MiB, too large for a record.")
    try:
        parsed = parse_json(data)
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{name} is not a record: it is cut short or not JSON ({error}). --save FILE makes one."
        ) from None
    return record_from_dict(parsed, name)


def record_from_dict(saved: Any, name: str = "The record") -> Record:
    """The inverse of `Record.to_dict`. `name` opens any error message."""
    if not isinstance(saved, dict) or type(saved.get("format")) is not int or saved["format"] < 1:
        raise InputError(f"{name} is not a jetbench record. --save FILE makes one.")
    if saved["format"] > FORMAT:
        raise InputError(
            f"{name} has format {saved['format']}, and this jetbench reads format {FORMAT}. "
            "Update jetbench."
        )
    try:
        collections.deque(checked_values(saved, MAX_DEPTH), maxlen=0)
        _check_shape(saved, _RECORD, "")
        _check_time(saved.get("started"))
    except Damaged as fault:
        raise InputError(f"{name} is damaged: {fault}.") from None
    return _record(saved)


def _record(saved: Facts) -> Record:
    details = {key: value for key, value in saved.items() if key not in _RECORD_KEYS}
    if saved.get("jetbench") not in (None, __version__):
        details["jetbench"] = saved["jetbench"]
    record = Record(
        saved["command"],
        board=saved["board"],
        stack=saved["stack"],
        results=[_result(result) for result in saved["results"]],
        details=details,
    )
    record.started = saved.get("started") or ""
    record.findings = [Finding(*map(each.get, Finding._fields)) for each in saved["findings"]]
    record.passed = [Passed(each["id"], each["evidence"]) for each in saved.get("passed") or []]
    record.unchecked = [Unchecked(each["id"], each["reason"]) for each in saved["unchecked"]]
    record.silenced = saved.get("silenced") or []
    return record


def _result(saved: Facts) -> Result:
    return Result(
        saved["model"],
        saved["variant"],
        device=saved.get("device"),
        batch=saved.get("batch"),
        status=saved["status"],
        reason=saved.get("reason"),
        metrics={name: Metric(*map(m.get, Metric._fields)) for name, m in saved["metrics"].items()},
        details={key: value for key, value in saved.items() if key not in _RESULT_KEYS},
    )


def _check_time(started: Optional[str]) -> None:
    try:
        if started:
            time.strptime(started, TIME_FORMAT)
    except ValueError:
        raise Damaged("'started' is not a time such as 2024-05-31T03:00:00Z") from None


def _check_shape(value: Any, shape: Any, place: str) -> None:
    if isinstance(shape, dict) and isinstance(value, dict):
        entries = dict.fromkeys(value, shape["*"]) if "*" in shape else shape
        for key, inner in entries.items():
            name = key if "*" in shape else key.rstrip("?")
            if value.get(name) is not None:
                _check_shape(value[name], inner, f"{place}.{name}".lstrip("."))
            elif name == key:
                raise Damaged(f"{place or 'it'} has no {name!r}")
    elif isinstance(shape, list) and isinstance(value, list):
        for index, item in enumerate(value):
            _check_shape(item, shape[0], f"{place}[{index}]")
    elif isinstance(shape, set):
        if not isinstance(value, str) or value not in shape:
            raise Damaged(f"{place} is none of {', '.join(sorted(shape))}")
    elif isinstance(shape, (dict, list)) or isinstance(value, bool) or not isinstance(value, shape):
        raise Damaged(f"{place} has a value of the wrong type")
