"""The verdict of a scheduled run, and the figures behind it."""

import shlex
from typing import Callable, List, NamedTuple, Optional, Sequence

from jetbench.record import Record, kind_of, number, quantity
from jetbench.record.headlines import has_failed
from jetbench.record.types.history import Budget, Change, Gate, SeriesName
from jetbench.record.types.result import Estimate
from jetbench.report.blocks import Block, Heading, Table, Text
from jetbench.report.sections.answer import must_be_said
from jetbench.report.sections.checks import tally
from jetbench.report.sections.comparison import answers_sentence
from jetbench.report.sections.several import company_table, figures_table, parts_of
from jetbench.report.text import counted, some_of
from jetbench.stats.nights import BASELINE_NIGHTS
from jetbench.stats.ratio import VERDICTS

_ACCEPT = "    jetbench history baseline --accept {run} --store {store}"
_SHOWN_GATES = 12
_SLOW_BOARD = 1.15  # The reference workload alone differs by less from night to night.


class Column(NamedTuple):
    title: str
    cell: Callable[[Gate], str]


_NOW = Column("now", lambda gate: quantity(gate["metric"], gate["value"]))
_BRIEF_COLUMNS = (_NOW, Column("ratio (95%)", lambda gate: _times(_ratio_that_decides(gate))))
_ALL_COLUMNS = (
    _NOW,
    Column("baseline", lambda gate: quantity(gate["metric"], gate["baseline"])),
    Column("ratio (95%)", lambda gate: _times(gate["ratio"])),
    Column("live", lambda gate: _times(gate.get("live"))),
)


def run_blocks(record: Record) -> List[Block]:
    details = record.details
    # Where nothing was measured, the verdict gives the one reason for all.
    parts = parts_of(record) if "telemetry" in details else []
    lines = [
        *_verdict_lines(record),
        *(line for part in parts for line in must_be_said(part)),
        *_budget_lines(details["budgets"]),
        tally(record),
    ]
    return [
        Text("\n".join(lines)),
        *_gate_blocks(record, details["gates"], _ALL_COLUMNS),
        *company_table(record),
        *_budget_blocks(details["budgets"]),
        _place(record),
    ]


def run_table(record: Record) -> List[Block]:
    if "night" not in record.details:
        return []
    gates = record.details["gates"]
    order = (*VERDICTS, "no-baseline")
    worst = sorted(gates, key=lambda gate: order.index(gate["verdict"]))[:_SHOWN_GATES]
    left_out = f"The worst {len(worst)} of {len(gates)} figures are shown. "
    place = left_out * (len(worst) < len(gates)) + _place(record).text
    table = _gate_blocks(record, [gate for gate in gates if gate in worst], _BRIEF_COLUMNS)
    return [*table, Text(place)] if table else [*figures_table(record), _place(record)]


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
    return f"Changed: {listed}." if listed else "No change is on record."


def _place(record: Record) -> Text:
    details = record.details
    stored = "not stored" if details["night"].get("not_stored") else f"stored in {details['store']}"
    return Text(f"Run {details['run']} of board {details['board_id']}, {stored}.")


def _verdict_lines(record: Record) -> List[str]:
    details = record.details
    verdict, night, gates = details["verdict"], details["night"], details["gates"]
    if verdict == "skipped":
        why = night.get("busy") or night.get("unmet_state") or night.get("failed_commands", [])
        return [f"Verdict: skipped. {' '.join(why)} This run is not judged, and joins no baseline."]
    failed = list(dict.fromkeys(each.model for each in record.results if each.status == "failed"))
    opening = f"{some_of(failed)} failed. " * has_failed(record)
    opening += "A budget is not met. " * any(not each["met"] for each in details["budgets"])
    if not gates:
        return [f"{opening}Verdict: {verdict}. No gated figure was measured."]
    moved = [g for g in gates if g["verdict"] == ("slower" if verdict == "slower" else "faster")]
    sentences = [f"{opening}Verdict: {verdict}.", *_meaning(record), *_moves(moved)]
    lines = [" ".join(sentences), *_board_lines(record), *_live_lines(record)]
    if moved or details["changes"] or verdict == "inconclusive":
        lines.append(changes_text(details["changes"]))
    if moved:
        accept = _ACCEPT.format(run=details["run"], store=shlex.quote(details["store"]))
        lines += ["If this is meant to last, make it the baseline:", accept]
    return lines


def _meaning(record: Record) -> List[str]:
    verdict, gates = record.details["verdict"], record.details["gates"]
    threshold = f"{100 * record.details['threshold']:g}%"
    if verdict == "no-baseline":
        return ["There is no baseline yet. What was measured now starts one."]
    if verdict == "same":
        return [f"Every figure that has a baseline is within {threshold} of it."]
    if verdict != "inconclusive":
        return []
    if any(gate.get("put_down_to_the_board") for gate in gates):
        return ["The board itself was slow, and no model is shown to be slower than that."]
    open_ones = [gate for gate in gates if gate["verdict"] == "inconclusive"]
    most = max(gate["ratio"]["high"] for gate in open_ones if gate["ratio"])
    missing = BASELINE_NIGHTS - min(gate["baseline_runs"] for gate in open_ones)
    outlook = (
        f"That narrows until the baseline has {counted(missing, 'more run')}."
        if missing > 0
        else "Nights differ by that much here; more `runs` or pinned clocks narrow it."
    )
    return [
        f"Nothing is shown to be slower. Against earlier nights, a slowdown beyond "
        f"{change_text(most)} is ruled out, but not one of {threshold}. {outlook}"
    ]


def _ratio_that_decides(gate: Gate) -> Optional[Estimate]:
    """The live one, if it alone bears the verdict out."""
    live = gate.get("live")
    if live and gate["verdict"] in ("slower", "faster") and "low" in live:
        is_borne_out = live["low"] > 1 if gate["verdict"] == "slower" else live["high"] < 1
        return live if is_borne_out else gate["ratio"]
    return gate["ratio"]


def _moves(gates: Sequence[Gate]) -> List[str]:
    moves = [
        f"{gate['model']} {gate['metric']} {change_text(ratio['value'])}"
        for gate, ratio in zip(gates, map(_ratio_that_decides, gates))
        if ratio
    ]
    return [f"Against the baseline: {some_of(moves, 6, '; ')}."] if moves else []


def _board_lines(record: Record) -> List[str]:
    """Beside a slowdown, what the reference did tells the board from the rest."""
    details = record.details
    slower = {gate["model"] for gate in details["gates"] if gate["verdict"] == "slower"}
    references = details.get("references", {})
    ratios = [
        r["ratio"] for n, r in references.items() if "ratio" in r and (n in slower or not slower)
    ]
    is_said = details["night"].get("slow_nights_in_a_row")
    if not ratios or is_said or not (slower or min(ratios) > _SLOW_BOARD):
        return []
    return [f"The board's fixed reference workload took {min(ratios):.2f} times its usual time."]


def _live_lines(record: Record) -> List[str]:
    lines = []
    for model, comparison in record.details.get("live", {}).items():
        match, metric = comparison["matches"][0], comparison["metric"]
        lines.append(
            f"{model} was compared live with the baseline's model: {match['verdict']}, with "
            f"{_times(match['metrics'][metric]['ratio'])} times its {metric}. "
            + answers_sentence(comparison)
        )
    for model, why in record.details["night"].get("not_compared", {}).items():
        lines.append(f"{model} has changed, but could not be compared live. {why}")
    return lines


def _times(ratio: Optional[Estimate]) -> str:
    return "{value:.2f} ({low:.2f} to {high:.2f})".format(**ratio) if ratio else "-"


def _standing(gate: Gate, threshold: float) -> str:
    if gate.get("put_down_to_the_board"):
        return "slow board"
    if gate["verdict"] == "inconclusive" and gate["ratio"] and gate["ratio"]["low"] > 1 + threshold:
        return "unconfirmed"  # Measuring again did not agree.
    return gate["verdict"] + ", live" * (_ratio_that_decides(gate) is not gate["ratio"])


def _gate_blocks(record: Record, gates: Sequence[Gate], columns: Sequence[Column]) -> List[Block]:
    has_batches = len({gate["batch"] for gate in gates if gate["batch"]}) > 1
    columns = [each for each in columns if any(each.cell(gate) != "-" for gate in gates)]
    rows = [
        [
            gate["model"] + f" x{gate['batch']}" * has_batches,
            kind_of(gate["metric"]).short_label,
            *(each.cell(gate) for each in columns),
            _standing(gate, record.details["threshold"]),
        ]
        for gate in gates
    ]
    counts = sorted({gate["baseline_runs"] for gate in gates if gate["ratio"]})
    if not counts:
        return []
    runs = f"{counts[0]} to " * (len(counts) > 1) + counted(counts[-1], "run")
    return [
        Heading(f"Against the baseline ({runs})"),
        Table(["", "", *(each.title for each in columns), ""], rows),
    ]


def _budget_lines(budgets: Sequence[Budget]) -> List[str]:
    met = sum(budget["met"] for budget in budgets)
    return [f"Budgets met: {met} of {len(budgets)}."] if budgets else []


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
