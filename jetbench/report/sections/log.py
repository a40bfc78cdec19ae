"""The part of a report that sums up a log, and the page of one cause."""

from typing import List

from jetbench.causes import Cause
from jetbench.record import Holds, Record, Use, contents_of, kind_of, names_for
from jetbench.record.types.log import Log, PlacedOp, Stall
from jetbench.report.blocks import Block, Heading, Table, Text
from jetbench.report.sections.checks import findings_counted, to_mend
from jetbench.report.sections.trtexec import trtexec_lines
from jetbench.report.text import counted
from jetbench.rules.logs.quoting import quote

_PLACEMENT_ROWS, _PLACEMENT_ROWS_ON_A_SCREEN = 20, 6


def log_blocks(record: Record) -> List[Block]:
    log = record.details.get("log")
    if not log:
        return []
    blocks = _placement(log["placement"]) + _tegrastats(log)
    if Holds.LOG_FILE not in contents_of(record):
        return blocks  # A watched program may pause, or print nothing of note.
    return blocks + _stalls(log["stalls"])


def log_table(record: Record) -> List[Block]:
    log = record.details.get("log")
    if not log:
        return []
    stalls = _stalls(log["stalls"]) if Holds.LOG_FILE in contents_of(record) else []
    return _tegrastats(log) or _placement(log["placement"], _PLACEMENT_ROWS_ON_A_SCREEN) or stalls


def log_answer_blocks(record: Record) -> List[Block]:
    if Holds.LOG_FILE not in contents_of(record):
        return []
    log = record.details["log"]
    worst = next((each for each in record.findings if each.severity != "harmless"), None)
    noted = [f"Of note: {worst.title}."] if worst else []
    lines = to_mend(record) or trtexec_lines(record) or noted
    if not (lines or record.silenced):
        return _nothing_found(record, log)
    tally = f"{findings_counted(record)} in {counted(log['lines'], 'line')}."
    return [Text("\n".join([*lines, tally]))]


def cause_blocks(cause: Cause) -> List[Block]:
    blocks: List[Block] = [
        Heading(f"{cause.id}: {cause.title}"),
        Text(f"{cause.explanation}\nUsual severity: {cause.severity}."),
        Text(f"Fix: {cause.fix}"),
    ]
    if cause.other_fix:
        blocks.append(Text(f"If the error is not TensorFlow's: {cause.other_fix}"))
    if cause.wrong_advice:
        blocks.append(Text(f"Popular but wrong advice: {cause.wrong_advice}"))
    if cause.leads_to:
        blocks.append(Text(f"Can lead to: {', '.join(cause.leads_to)}."))
    return blocks


def _nothing_found(record: Record, log: Log) -> List[Block]:
    lines = counted(log["lines"], "line")
    failure = log["signs"].get("any-failure/hint")
    if failure:
        return [
            Text(
                f"Nothing recognised in {lines} explains this error. {quote([failure])}\n"
                "To check the set-up, run this on the machine itself:\n    jetbench doctor"
            )
        ]
    if (
        record.findings
        or log["tensorflow_lines"]
        or log["placement"]
        or {"tegrastats", "packages"} & set(log)
    ):
        opening = f"No known problem shows in {lines}."
    else:
        opening = (
            f"Nothing recognised in {lines}."
            if log["lines"]
            else "Nothing recognised: the log is empty."
        )
    return [
        Text(
            f"{opening} Some causes, above all of slow loading, leave no trace in a log. "
            "To look for those, run this on the machine itself:\n    jetbench doctor"
        )
    ]


def _placement(rows: List[PlacedOp], most: int = _PLACEMENT_ROWS) -> List[Block]:
    if not rows:
        return []
    totals = [
        f"{sum(row['runs'] + row['nodes'] for row in rows if row['device'] == device)} on {device}"
        for device in sorted({row["device"] for row in rows})
    ]
    cells = [[row["op"], row["device"], str(row["runs"]), str(row["nodes"])] for row in rows]
    summary = f"Ops placed: {', '.join(totals)}."
    if len(cells) > most:
        summary += f" These are the commonest {most} of {len(cells)} rows; --json has all."
    return [
        Heading("Device placement"),
        Text(summary),
        Table(["Op", "Device", "Eager runs", "Graph nodes"], cells[:most]),
    ]


def _stalls(stalls: List[Stall]) -> List[Block]:
    if not stalls:
        return []
    rows = [
        [f"{s['seconds']:.1f} s", f"{s['before'][0]} to {s['after'][0]}", _message(s["before"][1])]
        for s in stalls
    ]
    return [
        Heading("Stalls between timestamps"),
        Table(["Wait", "Lines", "Last message before it"], rows),
    ]


def _message(line: str) -> str:
    return line.split("] ", 1)[-1][:60]


def _tegrastats(log: Log) -> List[Block]:
    if "tegrastats" not in log:
        return []
    figures = log["tegrastats"]["figures"]
    labels = {name: kind_of(name).heading_with_unit for name in names_for(Use.BOARD)}
    rows = [
        [labels[name], *(f"{n:.1f}" for n in (f["mean"], f["min"], f["max"])), str(f["samples"])]
        for name, f in ((name, figures[name]) for name in labels if name in figures)
    ]
    blocks: List[Block] = [
        Heading("tegrastats"),
        Table(["", "Mean", "Lowest", "Highest", "Samples"], rows),
    ]
    absent = [label for name, label in labels.items() if name not in figures]
    if absent:
        blocks.append(Text(f"Not in this log: {', '.join(absent)}. Some figures need sudo."))
    return blocks
