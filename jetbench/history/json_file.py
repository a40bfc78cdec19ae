"""Runs as JSON, with their records. A record that `jetbench run` saved is read too."""

import json
from typing import Any, Iterable, List

from jetbench.compat import Json
from jetbench.errors import InputError
from jetbench.history.fields import RUN_FIELDS, figure_of, run_of
from jetbench.history.runs import StoredRun, stored_run_of
from jetbench.record.files import JsonFile
from jetbench.record.reading import record_from_dict

# Reading takes several times a file's size in memory.
EXPORT = JsonFile(
    "history export", "`jetbench history export` writes one, also for one board or as CSV.", 256
)
_KIND = "jetbench-history"


def json_text(runs: Iterable[StoredRun]) -> str:
    lines = ",\n".join(json.dumps(_to_dict(run), separators=(",", ":")) for run in runs)
    return f'{{"kind": "{_KIND}", "format": {EXPORT.version}, "runs": [\n{lines}\n]}}\n'


def _to_dict(run: StoredRun) -> Json:
    figures = [
        {**series._asdict(), "value": value, "trials": trials}
        for series, value, trials in run.figures
    ]
    fields = {name: getattr(run, name) for name in RUN_FIELDS}
    return {**fields, "figures": figures, "record": run.record}


def json_runs(content: bytes, path: str) -> List[StoredRun]:
    saved = EXPORT.parse(content, path)
    if "run" in saved:
        return [_from_dict(_saved_record(saved, path), path)]
    if saved.get("kind") != _KIND or not isinstance(saved.get("runs"), list):
        raise InputError(
            f"{path} is neither from `jetbench history export` nor a record of `jetbench run`."
        )
    return [_from_dict(run, f"{path}, run {n}") for n, run in enumerate(saved["runs"], 1)]


def _saved_record(saved: Json, path: str) -> Json:
    record = record_from_dict(saved, path)
    try:
        return _to_dict(stored_run_of(record))
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path} is damaged: it lacks a part of a run ({error}).") from None


def _from_dict(saved: Any, place: str) -> StoredRun:
    figures = saved.get("figures") if isinstance(saved, dict) else None
    if not (isinstance(figures, list) and all(isinstance(each, dict) for each in figures)):
        raise InputError(f"{place}: it has no list of figures.")
    if saved.get("record") is not None:
        record_from_dict(saved["record"], f"{place}: its record")
    try:
        run = run_of(saved)
        return run._replace(figures=list(map(figure_of, figures)), record=saved.get("record"))
    except ValueError as error:
        raise InputError(f"{place}: {error}.") from None
