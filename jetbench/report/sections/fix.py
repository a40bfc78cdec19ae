"""What `fix` plans, did, or took back."""

from typing import List

from jetbench.record import Metric, Record, kind_of, number, quantity
from jetbench.record.types.details import FixOutcome
from jetbench.report.blocks import Block, Heading, Table, Text
from jetbench.report.text import interval

_STATUS = {
    "planned": "",
    "applied": " (done)",
    "failed": " (failed, and rolled back)",
    "manual": " (for you to do)",
}


def fix_blocks(record: Record) -> List[Block]:
    if "fix" not in record.details:
        return []
    if "undone" in record.details["fix"]:
        return [Text(_undo_answer(record.details["fix"]))]
    blocks = [Text(_answer(record)), *_gain_blocks(record), *plan_blocks(record)]
    others = record.details["other_findings"]
    if others:
        blocks.append(Text(f"No fix here cures {', '.join(others)}: see `jetbench doctor`."))
    return blocks


def plan_blocks(record: Record) -> List[Block]:
    blocks: List[Block] = []
    plan = record.details["plan"]
    for step in plan:
        status = " (on the host)" if step["where"] == "host" else _STATUS[step["status"]]
        lines = [f"{step['summary']}:", f"    {step['command']}", step["note"]]
        blocks += [Heading(step["id"] + status), Text("\n".join(filter(None, lines)))]
    dockerfile = [f"    {line}" for step in plan for line in step["dockerfile"].splitlines()]
    if dockerfile:
        intro = "A change made in a container ends with it. To keep these, add to the Dockerfile:"
        blocks += [Heading("In the image"), Text("\n".join([intro, *dockerfile]))]
    return blocks


def _answer(record: Record) -> str:
    facts = record.details["fix"]
    outcome, in_force = facts["outcome"], facts["in_force"]
    statuses = [step["status"] for step in record.details["plan"]]
    if outcome == "applied":
        lines = [f"Applied {statuses.count('applied')} of {_fixes(len(statuses))}."]
    elif outcome == "declined":
        lines = ["Nothing was changed."]
    elif outcome == "needs-root":
        lines = ["Nothing was changed: that needs root. Run the commands below, or:"]
        lines += [f"    {facts['apply']}"]
    elif not statuses:
        lines = ["Nothing to fix" + (", of what could be checked." if record.unchecked else ".")]
    else:
        lines = [f"{_fixes(len(statuses))} to make. Nothing was changed."]
        if "planned" in statuses and record.stack["live"]:
            lines += ["To apply, with a way back:", f"    {facts['apply']}"]
    if in_force:
        lines += [f"To take back {', '.join(in_force)}:", f"    {facts['undo']}"]
    return "\n".join(lines)


def _undo_answer(facts: FixOutcome) -> str:
    names = ", ".join(facts["undone"])
    undo = f"    {facts['undo']}"
    if facts["outcome"] == "undo-needs-root":
        return f"Nothing was changed: taking back {names} needs root.\n{undo}"
    lines = [f"Took back {names}." if names else "Nothing to undo."]
    if facts["in_force"]:
        lines += [f"Still in force: {', '.join(facts['in_force'])}. To take that back too:", undo]
    return "\n".join(lines)


def _gain_blocks(record: Record) -> List[Block]:
    rows = [
        [
            gain["id"],
            kind_of(gain["metric"]).heading,
            quantity(gain["metric"], gain["before"]),
            quantity(gain["metric"], gain["after"]),
            number(gain["speedup"]["value"]) + "x",
            interval(Metric(**gain["speedup"])) or "-",
        ]
        for gain in record.details.get("gains", [])
    ]
    header = ["Fix", "Figure", "Before", "After", "Speed-up", "95% interval"]
    blocks: List[Block] = [Table(header, rows)] if rows else []
    return blocks + [
        Text(f"The measurement {result.details['stage']} failed. {result.reason}")
        for result in record.results
        if result.status == "failed"
    ]


def _fixes(count: int) -> str:
    return f"{count} fix{'es' if count != 1 else ''}"
