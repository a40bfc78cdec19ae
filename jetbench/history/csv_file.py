"""Runs as a table with a row for each figure, which survives a visit to a spreadsheet."""

import csv
import io
import itertools
import re
from typing import Any, Dict, Iterable, List, Tuple

from jetbench.errors import InputError
from jetbench.history.fields import FIGURE_FIELDS, RUN_FIELDS, figure_of, run_of
from jetbench.history.runs import StoredRun

COLUMNS = (*RUN_FIELDS, *FIGURE_FIELDS)
_DELIMITERS = ",;\t|"
_LINES_ABOVE_HEADER = 20
_AS_TEXT = "'"
# A spreadsheet would take a cell that starts so for a formula, a number, a date or a truth value.
_NOT_LEFT_AS_TEXT = re.compile(
    r"[\W\d]|(?:true|false)$|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\W*\d+$",
    re.IGNORECASE,
)
_THOUSANDS_OR_DECIMALS = re.compile(r"[1-9]\d{0,2},\d{3}")


def csv_text(runs: Iterable[StoredRun]) -> str:
    text = io.StringIO()
    text.write("\ufeff")  # Without it, Excel misreads names that are not ASCII.
    writer = csv.writer(text)
    writer.writerow(COLUMNS)
    for run in runs:
        names = map(_cell, (run.run, run.board_id, run.board_kind))
        start = [*names, run.started, run.verdict]
        for series, value, trials in run.figures:
            writer.writerow([*start, *map(_cell, series), value, " ".join(map(repr, trials))])
        if not run.figures:
            writer.writerow(start + [""] * len(FIGURE_FIELDS))
    return text.getvalue()


def _cell(value: Any) -> Any:
    return _AS_TEXT + value if isinstance(value, str) and _NOT_LEFT_AS_TEXT.match(value) else value


def csv_runs(text: str, path: str) -> List[StoredRun]:
    lines = io.StringIO(text, newline=None)
    header_line, delimiter, header = _header(lines, path)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    runs: Dict[str, StoredRun] = {}
    try:
        for row in reader:
            cells = {name: cell.strip() for name, cell in zip(header, row) if name in COLUMNS}
            if any(cells.values()) and _names(row) != header:  # Exports may be joined with cat.
                _add_row(runs, cells, row[len(header) :])
    except (ValueError, csv.Error) as error:
        raise InputError(f"{path}, line {header_line + reader.line_num}: {error}.") from None
    return list(runs.values())


def _header(lines: io.StringIO, path: str) -> Tuple[int, str, List[str]]:
    fewest_missing = list(COLUMNS)
    for number, line in enumerate(itertools.islice(lines, _LINES_ABOVE_HEADER), 1):
        for delimiter in _DELIMITERS:
            header = _names(line.split(delimiter))
            missing = [name for name in COLUMNS if header.count(name) != 1]
            if not missing:
                return number, delimiter, header
            fewest_missing = min(fewest_missing, missing, key=len)
    raise InputError(
        f"{path} is neither JSON nor a table of runs: its header must name each of "
        f"{', '.join(fewest_missing)} once. `jetbench history export` writes such a file."
    )


def _names(cells: List[str]) -> List[str]:
    return ["_".join(re.findall(r"[a-z0-9]+", cell.lower())) for cell in cells]


def _add_row(runs: Dict[str, StoredRun], cells: Dict[str, str], spare: List[str]) -> None:
    if any(cell.strip() for cell in spare):
        raise ValueError("it has more cells than the header")
    fields: Dict[str, Any] = {
        name: cell[1:] if cell.startswith(_AS_TEXT) else cell for name, cell in cells.items()
    }
    described = run_of(fields)
    run = runs.setdefault(described.run, described)
    if run._replace(figures=[]) != described._replace(figures=[]):
        raise ValueError(f"run {run.run} has another board, time or verdict on an earlier line")
    if any(fields.get(name) for name in FIGURE_FIELDS):
        for name in ("batch", "value"):
            fields[name] = _number(name, fields[name]) if fields.get(name) else None
        fields["trials"] = [_number("a trial", each) for each in fields.get("trials", "").split()]
        run.figures.append(figure_of(fields))


def _number(name: str, text: str) -> float:
    if _THOUSANDS_OR_DECIMALS.fullmatch(text):
        either = f"{text.replace(',', '.')} or {text.replace(',', '')}"
        raise ValueError(f"{name} is {text!r}, which can be read two ways; write {either}")
    commas_are_thousands = re.search(r"\d,\d{3}\.", text)
    try:
        return float(text.replace(",", "" if commas_are_thousands else "."))
    except ValueError:
        raise ValueError(f"{name} is {text[:40]!r}, which is not a number") from None
