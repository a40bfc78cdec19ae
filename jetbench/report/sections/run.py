"""The verdict of a scheduled run, and the figures behind it."""

import shlex
from typing import List, Sequence

from jetbench.record import Record, number, quantity
from jetbench.record.types.history import Budget, Change, Gate, SeriesName
from jetbench.report.blocks import Block, Heading, Table, Text
from jetbench.report.sections.answer import answer_lines
from jetbench.report.sections.checks import tally
from jetbench.report.sections.profile import frame_blocks, lines_blocks
from jetbench.report.sections.results import calls_blocks, startup_blocks, telemetry_blocks

_VERDICTS = {
    "no-baseline": "There is no baseline yet. What was measured now starts one.",
    "same": "Every gated figure is within {threshold} of its baseline.",
    "inconclusive": "Nothing is shown to be slower than its baseline, but the noise is too wide "
    "to rule out {threshold}.",
}
_OF_EACH_MODEL = (frame_blocks, lines_blocks, calls_blocks, startup_blocks, telemetry_blocks)
_ACCEPT = "    jetbench history baseline --accept {run} --store {store}"


def run_blocks(record: Record) -> List[Block]:
    details = record.details
    sentences = [line for part in _parts(record) for line in answer_lines(part)]
    stored = "not stored" if details["night"].get("not_stored") else f"stored in {details['store']}"
    return [
        Text("\n".join([*_verdict_lines(record), *sentences, tally(record)])),
        *_gate_blocks(details["gates"]),
        *_budget_blocks(details["budgets"]),
        Text(f"Run {details['run']} of board {details['board_id']}, {stored}."),
    ]


def run_figure_blocks(record: Record) -> List[Block]:
    """Each model's tables, as infer prints them."""
    blocks: List[Block] = []
    parts = _parts(record) if "night" in record.details else []
    for part in parts:
        if "method" in part.details or "profile" in part.details:
            tables = [block for section in _OF_EACH_MODEL for block in section(part)]
            prefix = f"{part.results[0].model}: " if len(parts) > 1 else ""
            blocks += [Heading(prefix + b.text) if isinstance(b, Heading) else b for b in tables]
    return blocks


def series_text(series: SeriesName) -> str:
    how = [
        series["variant"],
        series["device"],
        f"batch {series['batch']}" if series["batch"] else None,
    ]
    return f"{series['model']} ({', '.join(filter(None, how))})"


def change_text(ratio: float) -> str:
    return f"{number(ratio)} times" if ratio >= 2 else f"{ratio - 1:+.0%}"


def changes_text(changes: Sequence[Change]) -> str:
    listed = "; ".join(f"{c['what']}, {c['before']} to {c['after']}" for c in changes)
    return f"Changed: {listed}." if listed else "Nothing that jetbench recorded had changed."


def _parts(record: Record) -> List[Record]:
    return [record.of_model(name) for name in dict.fromkeys(each.model for each in record.results)]


def _verdict_lines(record: Record) -> List[str]:
    details = record.details
    verdict, night = details["verdict"], details["night"]
    if verdict == "skipped":
        why = night.get("busy") or night.get("unmet_state") or night.get("failed_commands", [])
        return [f"Verdict: skipped. {' '.join(why)} This run is not judged, and joins no baseline."]
    if verdict == "no-baseline" and not details["gates"]:
        return ["Verdict: no-baseline. No gated figure was measured."]
    changes = [changes_text(details["changes"])]
    sentence = _VERDICTS.get(verdict, "").format(threshold=f"{100 * details['threshold']:g}%")
    moved = "; ".join(
        f"{gate['model']} {gate['metric']} {change_text(gate['ratio']['value'])}"
        for gate in details["gates"]
        if gate["ratio"] and gate["verdict"] == ("slower" if verdict == "slower" else "faster")
    )
    opening = f"Verdict: {verdict}. {sentence}".strip()
    if not moved:
        return [opening, *(changes if details["changes"] else [])]
    return [
        f"{opening} Against the baseline: {moved}.",
        *changes,
        "If this is meant to last, make it the baseline:",
        _ACCEPT.format(run=details["run"], store=shlex.quote(details["store"])),
    ]


def _gate_blocks(gates: Sequence[Gate]) -> List[Block]:
    if not any(gate["ratio"] for gate in gates):
        return []
    has_batches = len({gate["batch"] for gate in gates}) > 1
    rows = [
        [
            f"{gate['model']}{' x' + str(gate['batch']) if has_batches else ''} {gate['metric']}",
            quantity(gate["metric"], gate["value"]),
            quantity(gate["metric"], gate["baseline"]),
            "{value:.2f} ({low:.2f} to {high:.2f})".format(**gate["ratio"])
            if gate["ratio"]
            else "-",
            gate["verdict"],
        ]
        for gate in gates
    ]
    counts = sorted({gate["baseline_runs"] for gate in gates if gate["ratio"]})
    runs = str(counts[0]) if len(counts) == 1 else f"{counts[0]} to {counts[-1]}"
    return [
        Heading(f"Against the baseline ({runs} run{'s' * (counts[-1] > 1)})"),
        Table(["figure", "now", "baseline", "ratio", "verdict"], rows),
    ]


def _budget_blocks(budgets: Sequence[Budget]) -> List[Block]:
    rows = [
        [
            f"{budget['model']} {budget['metric']}",
            str(budget["batch"] or ""),
            quantity(budget["metric"], budget["value"]),
            quantity(budget["metric"], budget["limit"]),
            "met" if budget["met"] else "not met",
        ]
        for budget in budgets
    ]
    return (
        [Heading("Budgets"), Table(["figure", "batch", "now", "limit", ""], rows)] if rows else []
    )
