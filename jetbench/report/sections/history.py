"""The sections of `jetbench run` and `jetbench history`."""

import itertools
from typing import Dict, Iterable, List, Sequence, Tuple

from jetbench.history.order import steady_times
from jetbench.record import Holds, Record, Use, contents_of, kind_of, quantity
from jetbench.record.types.details import Details
from jetbench.record.types.history import (
    BoardSeries,
    FleetRow,
    LevelStep,
    ListedRun,
    ShownBaseline,
    Trend,
)
from jetbench.report.blocks import Block, Heading, Table, Text
from jetbench.report.sections.run import change_text, changes_text, run_blocks, series_text
from jetbench.report.text import counted, some_of

_LISTED_RUNS = 10
_STEPS_ON_A_SCREEN, _TRENDS_ON_A_SCREEN = 4, 15
_TREND_RUNS = 16
_TREND_MARKS = "_.-=*#"  # From the lowest to the highest. ASCII, for a serial console.
_LEAST_TREND_RANGE = 0.3  # Of the lowest value, so that noise looks flat.


def history_blocks(record: Record) -> List[Block]:
    details = record.details
    if "night" in details:
        return run_blocks(record)
    if Holds.HISTORY not in contents_of(record):
        return []
    if "baselines" in details:
        return _baseline_blocks(details["baselines"])
    if not details["runs"]:
        return [Text(f"{details['store']} holds no runs yet.")]
    steps = _steps(details)
    return [
        Text(_answer(details, steps)),
        *_step_blocks(steps),
        *_fleet_blocks(details["fleet"]),
        *_trend_blocks(details["history"]),
        *_run_blocks(_newest_first(details["runs"])[:_LISTED_RUNS]),
    ]


def history_table(record: Record) -> List[Block]:
    """The latest steps, and the trends, of which those with a step or an odd board come first."""
    details = record.details
    if details.get("baselines"):
        chief = [b for b in details["baselines"] if Use.KEY in kind_of(b["metric"]).uses]
        return _baseline_blocks(chief[: 2 * _TRENDS_ON_A_SCREEN])[1:]
    if not details.get("runs"):
        return []
    odd = [row["board_id"] for row in details["fleet"] if row["odd"]]
    trends = sorted(
        (
            each
            for each in details["history"]
            if Use.KEY in kind_of(each["metric"]).uses or each["steps"]
        ),
        key=lambda each: (not each["steps"], each["board_id"] not in odd),
    )
    title = "Trends" + f" ({_TRENDS_ON_A_SCREEN} of {len(trends)})" * bool(
        trends[_TRENDS_ON_A_SCREEN:]
    )
    del trends[_TRENDS_ON_A_SCREEN:]
    rows = [[*name, *_trend(each)[2:]] for name, each in zip(_names(trends), trends)]
    table = [Heading(title), Table(["", "", "first", "latest", "lately"], rows)]
    return [
        *_step_blocks(_steps(details)[:_STEPS_ON_A_SCREEN]),
        *_fleet_notes(details["fleet"]),
        *(table if rows else _run_blocks(_newest_first(details["runs"])[:_LISTED_RUNS])),
    ]


def _names(series: Sequence[BoardSeries]) -> List[List[str]]:
    """Each as its model and its figure, with no more than tells it from the others."""
    traits = [
        [f"on {s['board_id']}", s["variant"], s["device"], s["batch"] and f"x{s['batch']}"]
        for s in series
    ]
    names = []
    for each, own in zip(series, traits):
        alike = [other for s, other in zip(series, traits) if s["model"] == each["model"]]
        telling = [str(t) for t, *others in zip(own, *alike) if t and set(others) != {t}]
        names.append([" ".join([each["model"], *telling]), kind_of(each["metric"]).short_label])
    return names


def _steps(details: Details) -> List[Tuple[Trend, LevelStep]]:
    steps = [(trend, step) for trend in details["history"] for step in trend["steps"]]
    ages = {run["run"]: age for age, run in enumerate(_newest_first(details["runs"]))}
    return sorted(steps, key=lambda pair: ages.get(pair[1]["run"], len(ages)))


def _newest_first(runs: Sequence[ListedRun]) -> List[ListedRun]:
    """Across boards. Each board's come newest first already, whatever their dates say."""
    times: Dict[str, str] = {}
    for _, of_a_board in itertools.groupby(reversed(runs), lambda run: run["board_id"]):
        names, dates = zip(*((run["run"], run["started"]) for run in of_a_board))
        times.update(zip(names, steady_times(dates)))
    return sorted(runs, key=lambda run: times[run["run"]], reverse=True)


def _answer(details: Details, steps: Sequence[object]) -> str:
    boards = {run["board_id"] for run in details["runs"]}
    odd = sorted({row["board_id"] for row in details["fleet"] if row["odd"]})
    answer = f"{counted(len(details['runs']), 'run')} of {counted(len(boards), 'board')}"
    answer += f", with {counted(len(steps), 'step') if steps else 'no step that has lasted'}."
    latest = _newest_first(details["runs"])[0]
    answer += f" The latest, {latest['run']}: {latest['verdict']}."
    return f"{answer} The odd one out: {', '.join(odd)}." if odd else answer


def _step_blocks(steps: Sequence[Tuple[Trend, LevelStep]]) -> List[Block]:
    lines = [
        f"{step['started']}, run {step['run']} on {trend['board_id']}: {series_text(trend)} "
        f"{trend['metric']} {change_text(step['ratio'])}. {changes_text(step['changes'])}"
        for trend, step in steps
    ]
    return [Heading("Steps, newest first"), Text("\n".join(lines))] if lines else []


def _fleet_blocks(fleet: Sequence[FleetRow]) -> List[Block]:
    if not fleet:
        return []
    rows = [
        [
            f"{series_text(row)} {row['metric']}",
            row["board_id"],
            quantity(row["metric"], row["value"]),
            change_text(row["ratio"]) + ", odd" * row["odd"],
        ]
        for row in fleet
    ]
    table = Table(["figure", "board", "lately", "against its kind"], rows)
    return [Heading("Fleet"), table, *_fleet_notes(fleet)]


def _fleet_notes(fleet: Sequence[FleetRow]) -> List[Block]:
    notes = {
        f"{row['board_id']}, against a typical board. {changes_text(row['changes'])}": None
        for row in fleet
        if row["changes"]
    }
    return [Text("\n".join(notes))] if notes else []


def _trend_blocks(history: Sequence[Trend]) -> List[Block]:
    return _by_series(
        ["figure", "runs", "first", "latest", "lately"], history, map(_trend, history)
    )


def _by_series(
    header: List[str], series: Sequence[BoardSeries], rows: Iterable[List[str]]
) -> List[Block]:
    tables: Dict[str, List[List[str]]] = {}
    for each, row in zip(series, rows):
        tables.setdefault(f"{series_text(each)} on {each['board_id']}", []).append(row)
    return [block for title in tables for block in (Heading(title), Table(header, tables[title]))]


def _trend(series: Trend) -> List[str]:
    values = [point["value"] for point in series["points"]]
    recent = values[-_TREND_RUNS:]
    lowest = min(recent)
    span = max(max(recent) - lowest, _LEAST_TREND_RANGE * lowest)
    top = len(_TREND_MARKS) - 1
    marks = "".join(_TREND_MARKS[round(top * (value - lowest) / span)] for value in recent)
    ends = [quantity(series["metric"], value) for value in (values[0], values[-1])]
    return [series["metric"], str(len(values)), *ends, marks]


def _run_blocks(runs: Sequence[ListedRun]) -> List[Block]:
    rows = [[run["run"], run["started"], run["board_id"], run["verdict"]] for run in runs]
    return [Heading("Latest runs"), Table(["run", "started", "board", "verdict"], rows)]


def _baseline_blocks(baselines: Sequence[ShownBaseline]) -> List[Block]:
    if not baselines:
        return [Text("There is no baseline yet: no measured run is stored.")]
    rows = [
        [
            *name,
            quantity(b["metric"], b["value"]),
            b["kind"],
            f"{len(b['runs'])}, from {b['runs'][0]}",
        ]
        for name, b in zip(_names(baselines), baselines)
    ]
    models = some_of(list(dict.fromkeys(each["model"] for each in baselines)))
    boards = some_of(list(dict.fromkeys(each["board_id"] for each in baselines)))
    return [
        Text(f"Runs of {models} on {boards} are judged against these figures."),
        Table(["", "", "baseline", "", "runs"], rows),
    ]
