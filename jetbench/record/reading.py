"""Reads a saved record, which may be damaged, a stranger's, or from a newer jetbench."""

import os
import time
from typing import Any, Optional

from jetbench.compat import Json
from jetbench.record.checking import Damaged, check_type
from jetbench.record.files import JsonFile, Path
from jetbench.record.outcomes import Finding, Passed, Unchecked
from jetbench.record.result import Metric, Result
from jetbench.record.run import FORMAT, TIME_FORMAT, Record
from jetbench.record.types import saved as types
from jetbench.version import __version__

# A thousand trials of one model take about 1 MiB.
RECORD_FILE = JsonFile("jetbench record", "--save FILE makes one.", most_mib=32, version=FORMAT)
_RESULT_KEYS = set(Result("", "", reason="any").to_dict())
_RECORD_KEYS = set(Record("").to_dict())


def read_record(path: Path) -> Record:
    """The record that --save or --json wrote."""
    return _checked(RECORD_FILE.read(path), repr(os.fspath(path)))


def record_from_dict(saved: Any, name: str = "The record") -> Record:
    """The inverse of `Record.to_dict`. `name` opens any error message."""
    return _checked(RECORD_FILE.checked(saved, name), name)


def _checked(saved: Json, name: str) -> Record:
    try:
        check_type(saved, types.SavedRecord, types.FRAME)
        _check_time(saved.get("started"))
    except Damaged as fault:
        raise RECORD_FILE.damaged(name, fault) from None
    return _record(saved)


def _record(saved: Json) -> Record:
    details: Any = {key: value for key, value in saved.items() if key not in _RECORD_KEYS}
    if saved.get("jetbench") not in (None, __version__):
        details["jetbench"] = saved["jetbench"]
    record = Record(saved["command"], board=saved["board"], stack=saved["stack"], details=details)
    record.results = [result_from_dict(result) for result in saved["results"]]
    record.started = saved.get("started") or ""
    record.findings = [Finding(*map(each.get, Finding._fields)) for each in saved["findings"]]
    record.passed = [Passed(each["id"], each["evidence"]) for each in saved.get("passed") or []]
    record.unchecked = [Unchecked(each["id"], each["reason"]) for each in saved["unchecked"]]
    record.silenced = saved.get("silenced") or []
    return record


def result_from_dict(saved: Json) -> Result:
    details: Any = {key: value for key, value in saved.items() if key not in _RESULT_KEYS}
    named: Json = {key: saved.get(key) for key in _RESULT_KEYS}
    named["metrics"] = {n: Metric(*map(m.get, Metric._fields)) for n, m in saved["metrics"].items()}
    return Result(**named, details=details)


def _check_time(started: Optional[str]) -> None:
    try:
        if started:
            time.strptime(started, TIME_FORMAT)
    except ValueError:
        raise Damaged("'started' is not a time such as 2024-05-31T03:00:00Z") from None
