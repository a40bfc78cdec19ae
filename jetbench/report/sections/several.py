"""Several models in one record: each alone, or together."""

from typing import Callable, List, Optional, Sequence

from jetbench.record import Holds, Record, Result, contents_of, headline, kind_of, number, quantity
from jetbench.record.headlines import ALONE, TOGETHER, headlines
from jetbench.record.rates import keeps_rate
from jetbench.report.blocks import Block, Heading, Table, Text
from jetbench.report.sections.answer import answer_lines, must_be_said
from jetbench.report.sections.checks import tally
from jetbench.report.sections.profile import frame_blocks, lines_blocks
from jetbench.report.sections.results import (
    calls_blocks,
    processes_text,
    startup_blocks,
    telemetry_blocks,
    trace_blocks,
)
from jetbench.report.text import some_of, times_text

_CHIEF = ("latency_p50_ms", "latency_p90_ms", "frame_ms", "load_s", "ready_s", "peak_rss_mib")
_NOISE = 1.25  # One round has no interval, and shows only a slowdown beyond this.
_OF_EACH_MODEL: Sequence[Callable[[Record], List[Block]]] = (
    frame_blocks, lines_blocks, calls_blocks, trace_blocks, startup_blocks, telemetry_blocks,
)  # fmt: skip


def parts_of(record: Record) -> List[Record]:
    return [record.of_model(name) for name in dict.fromkeys(each.model for each in record.results)]


def several_blocks(record: Record) -> List[Block]:
    if Holds.SEVERAL not in contents_of(record):
        return []
    parts = parts_of(record)
    lines = [*_rates(parts), *(line for part in parts for line in must_be_said(part))]
    if _in_company(record):
        lines.append(_cost_of_company(_in_company(record)))
        lines += answer_lines(parts[-1]) if headline(parts[-1]) else []
    elif not lines:
        lines = [line for part in parts for line in answer_lines(part)[:1]]
    if record.details.get("interrupted"):
        lines.append("Interrupted: these are the trials that had ended.")
    return [Text("\n".join([*lines, tally(record)])), *several_table(record)]


def several_table(record: Record) -> List[Block]:
    if Holds.SEVERAL not in contents_of(record):
        return []
    return company_table(record) or figures_table(record)


def figures_table(record: Record) -> List[Block]:
    results = headlines(record)
    names = [name for name in _CHIEF if any(name in each.metrics for each in results)]
    has_batches = len({each.batch for each in record.results if each.batch}) > 1
    rows = [
        [each.model + f" x{each.batch}" * has_batches, *(quantity(n, each.value(n)) for n in names)]
        for each in results
    ]
    header = ["", *(kind_of(name).short_label for name in names)]
    return [Heading("Figures"), Table(header, rows)] if rows else []


def company_table(record: Record) -> List[Block]:
    alone = {each.model: each for each in record.results if each.variant == ALONE}
    members = _in_company(record)
    tails = ["latency_p90_ms"] * any("latency_p90_ms" in each.metrics for each in members)
    rows = [
        [
            each.model,
            quantity("_ms", alone[each.model].value("latency_p50_ms")),
            *(quantity(name, each.value(name)) for name in ["latency_p50_ms", *tails]),
            times_text(each.metrics["slowdown"]),
            _rate(each, _fps(record.of_model(each.model))),
        ]
        for each in members
    ]
    if not rows:
        return []
    header = ["", "p50 alone", "together", *["p90"] * len(tails), "ratio (95%)", "a second"]
    return [Heading(f"Alone and together ({processes_text(members[0])})"), Table(header, rows)]


def each_model_blocks(record: Record) -> List[Block]:
    """Each model's answer and tables, as it would have them alone."""
    blocks: List[Block] = []
    parts = parts_of(record) if "models" in record.details else []
    for part in filter(headline, parts):
        name = part.results[0].model
        prefix = f"{name}: " if len(parts) > 1 else ""
        tables = [block for section in _OF_EACH_MODEL for block in section(part)]
        blocks += [Heading(name), Text("\n".join(answer_lines(part)))]
        blocks += [Heading(prefix + b.text) if isinstance(b, Heading) else b for b in tables]
    return blocks


def _in_company(record: Record) -> List[Result]:
    return [r for r in headlines(record) if r.variant == TOGETHER and "slowdown" in r.metrics]


def _fps(part: Record) -> Optional[float]:
    return part.details["method"]["fps"] if "method" in part.details else None


def _rates(parts: Sequence[Record]) -> List[str]:
    kept = [keeps_rate(r, fps) for p in parts for fps in [_fps(p)] if fps for r in headlines(p)]
    if len(kept) < 2:
        return []
    return ["Each keeps its rate." if all(kept) else f"Rates kept: {sum(kept)} of {len(kept)}."]


def _cost_of_company(members: Sequence[Result]) -> str:
    ratios = {each.model: each.metrics["slowdown"] for each in members}
    slowed = [n for n, r in ratios.items() if (r.value / _NOISE if r.low is None else r.low) > 1]
    if not slowed:
        return "No model is shown to be slower in company."
    listed = [f"{name} ({number(ratios[name].value)}x)" for name in slowed]
    opening = "In one round, slower" if ratios[slowed[0]].low is None else "Slower"
    return f"{opening} in company than alone: {some_of(listed)}."


def _rate(result: Result, fps: Optional[float]) -> str:
    calls = number(result.metrics["throughput_per_s"].value / (result.batch or 1))
    if not fps:
        return calls
    return f"keeps {fps:g}" if keeps_rate(result, fps) else f"{calls} of {fps:g}"
