"""The measured figures."""

from typing import List, Sequence

from jetbench.record import (
    OTHER_CALL_STYLES,
    Holds,
    Record,
    Result,
    Use,
    has_own_answer,
    headline,
    headlines,
    holds_alone,
    kind_of,
    names_for,
    number,
    quantity,
)
from jetbench.record.types.model import Trace
from jetbench.report.blocks import Block, Heading, Table, Text
from jetbench.report.sections.parts import parts_blocks
from jetbench.report.text import interval, shortened, typed_shape
from jetbench.stats import calls_needed
from jetbench.telemetry import telemetry_note

_LISTED_OPS = 5
_OF_EACH_BATCH = (
    "latency_p50_ms",
    "latency_p90_ms",
    "latency_p99_ms",
    "throughput_per_s",
    "gpu_load_pct",
    "peak_rss_mib",
)
_LONGEST_LAYER = 200  # A fused layer is named after all its ops.


def _figures(result: Result, names: Sequence[str]) -> Table:
    shown = {name: result.metrics[name] for name in names if name in result.metrics}
    rows = [[kind_of(n).row_label, quantity(n, m.value), interval(m)] for n, m in shown.items()]
    if any(row[2] for row in rows):
        return Table(["", "mean", "95% interval"], rows)
    return Table([], [row[:2] for row in rows])


def processes_text(result: Result) -> str:
    runs = result.details["runs"]
    return f"{runs} processes" if runs > 1 else "1 process; --runs 3 gives intervals"


def results_table(record: Record) -> List[Block]:
    """Of start-up alone, or of the calls with the chief figures of start-up."""
    results = [each for each in headlines(record) if "calls_per_process" in each.details]
    if not (results and holds_alone(record, Holds.STARTUP)):
        return startup_blocks(record)
    if len(results) == 1:
        names = [*names_for(Use.CALLS), "load_s", "ready_s", "peak_rss_mib"]
        table = _figures(results[0], names)
        return [Heading(_calls_title(record, results[0])), table, Text(_calls_note(results[0]))]
    names = [n for n in _OF_EACH_BATCH if any(n in each.metrics for each in results)]
    rows = [[str(r.batch), *(quantity(n, r.value(n)) for n in names)] for r in results]
    header = ["batch", *(kind_of(name).column_label for name in names)]
    return [Heading(f"Calls ({processes_text(results[0])})"), Table(header, rows)]


def _calls_title(record: Record, result: Result) -> str:
    threads = record.details["method"].get("threads")
    how = f"{result.variant}, --threads {threads}" if threads else result.variant
    return f"Calls ({how}, batch {result.batch}, {processes_text(result)})"


def startup_blocks(record: Record) -> List[Block]:
    result = next((each for each in record.results if "load_s" in each.metrics), None)
    if result is None or not holds_alone(record, Holds.STARTUP):
        return []
    cache = "cold" if record.details["method"]["cold"] else "warm"
    return [
        Heading(f"Start-up ({cache} page cache, {processes_text(result)})"),
        _figures(result, names_for(Use.STARTUP)),
    ]


def calls_blocks(record: Record) -> List[Block]:
    blocks: List[Block] = []
    for result in record.results:
        if "calls_per_process" not in result.details or not holds_alone(record, Holds.STARTUP):
            continue
        table = _figures(result, names_for(Use.CALLS))
        blocks += [Heading(_calls_title(record, result)), table, Text(_calls_note(result))]
        styles = [
            other
            for other in record.results
            if other.variant in OTHER_CALL_STYLES and other.batch == result.batch
        ]
        if styles:
            rows = [[each.variant, *_p50(each)] for each in [result, *styles]]
            blocks.append(Table(["way of calling", "p50", "95% interval"], rows))
    return blocks


def _p50(result: Result) -> List[str]:
    metric = result.metrics.get("latency_p50_ms")
    return (
        [quantity("_ms", metric.value), interval(metric)] if metric else ["-", str(result.reason)]
    )


def _calls_note(result: Result) -> str:
    details = result.details
    inputs = ", ".join(f"{each['name']} {typed_shape(each)}" for each in details["inputs"])
    samples = details.get("samples")
    source = (
        f"{samples['used']} of your {samples['available']} inputs"
        if isinstance(samples, dict)
        else "generated"
    )
    note = f"Inputs ({source}): {inputs or 'none'}."
    for percent in (90, 99):
        if f"latency_p{percent}_ms" not in result.metrics:
            needed = calls_needed(percent)
            fewest = details.get("fewest_calls", details["calls_per_process"])
            return (
                f"{note}\nThere is no p{percent}: it needs {needed} calls in each process, and one "
                f"made {fewest if fewest < needed else 'fewer'}. Raise --duration."
            )
    return note


def trace_blocks(record: Record) -> List[Block]:
    result = headline(record)
    if not (result and "trace" in result.details):
        return []
    if "layers" in result.details.get("graph", {}):
        return _layer_blocks(result.details["trace"])
    ops = result.details["trace"]["ops"]
    parts = parts_blocks(
        record, result.details.get("graph"), result.details["trace"].get("parts_ms")
    )
    if not ops:
        return parts
    counts = {"GPU": 0, "CPU": 0}
    for op in ops:
        counts[op["device"].upper()] += op["count"]
    where = " and ".join(f"{count} on the {device}" for device, count in counts.items() if count)
    rows = [
        [op["op"], op["device"].upper(), str(op["count"]), quantity("_ms", op["ms"])]
        for op in ops[:_LISTED_OPS]
    ]
    node = result.details["trace"]["nodes"][0]
    note = f"The costliest node is {node['node']}, at {number(node['ms'])} ms."
    if counts["GPU"]:
        note += " For an op on the GPU, the trace times its launch and not its kernel."
    table = Table(["costliest", "device", "nodes", "time a call"], rows)
    return [Heading(f"Ops ({where}, in a separate traced run)"), table, Text(note), *parts]


def _layer_blocks(trace: Trace) -> List[Block]:
    count, total_ms = sum(op["count"] for op in trace["ops"]), sum(op["ms"] for op in trace["ops"])
    if not total_ms:
        return []
    rows = [
        [
            shortened(each["node"], _LONGEST_LAYER),
            quantity("_ms", each["ms"]),
            f"{each['ms'] / total_ms:.0%}",
        ]
        for each in trace["nodes"]
    ]
    heading = (
        f"Layers ({count}, with {quantity('_ms', total_ms)} a call in a separate profiled run)"
    )
    return [Heading(heading), Table(["costliest", "time a call", "share"], rows)]


def telemetry_blocks(record: Record) -> List[Block]:
    facts = record.details.get("telemetry")
    result = headline(record)
    if not (facts and result) or has_own_answer(record):
        return []
    whole_run = {"whole run": {name: metric.value for name, metric in result.metrics.items()}}
    phases = {name: seen for name, seen in result.details.get("phases", whole_run).items() if seen}
    columns = [name for name in names_for(Use.BOARD) if any(name in s for s in phases.values())]
    rows = [
        [phase.replace("_", " "), *(quantity(name, seen.get(name)) for name in columns)]
        for phase, seen in phases.items()
    ]
    tables = [Table(["", *(kind_of(n).column_label for n in columns)], rows)] if columns else []
    return [Heading("Board by phase"), *tables, Text(telemetry_note(facts))]
