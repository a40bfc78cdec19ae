"""The measured figures."""

from typing import List, Sequence

from jetbench.record import Record, Result
from jetbench.record.headlines import OTHER_CALL_STYLES, headline
from jetbench.report.blocks import Block, Heading, Table, Text
from jetbench.report.figures import interval, number, quantity, typed_shape
from jetbench.stats import calls_needed
from jetbench.telemetry import telemetry_note

_STARTUP = (
    ("import_s", "import"),
    ("device_s", "device start-up"),
    ("load_s", "load"),
    ("load_read_s", "- reading"),
    ("load_parse_s", "- protobuf parsing"),
    ("load_build_s", "- building the graph"),
    ("load_restore_s", "- restoring variables"),
    ("first_call_s", "first call"),
    ("ready_s", "start to first result"),
    ("peak_rss_mib", "peak memory (RSS)"),
    ("memory_drop_mib", "drop in available memory"),
)
_CALLS = (
    ("latency_p50_ms", "p50"),
    ("latency_p90_ms", "p90"),
    ("latency_p99_ms", "p99"),
    ("throughput_per_s", "throughput"),
    ("dropped_frames_pct", "frames dropped"),
    ("latency_drift_pct", "drift, first to last quarter"),
    ("rss_growth_mib", "memory growth"),
    ("cpu_cores", "CPU cores used"),
    ("gpu_load_pct", "GPU load"),
    ("power_mw", "power"),
    ("energy_per_call_mj", "energy a call"),
    ("energy_above_idle_mj", "- above idle"),
    ("max_temp_c", "hottest sensor"),
)
_BOARD = (
    ("gpu_load_pct", "GPU"),
    ("gpu_clock_mhz", "GPU clock"),
    ("cpu_load_pct", "CPU"),
    ("cpu_clock_mhz", "CPU clock"),
    ("ram_used_mib", "RAM"),
    ("power_mw", "power"),
    ("max_temp_c", "heat"),
)
_LISTED_OPS = 5
_OF_ONE_MODEL = ("load-time", "infer")


def _figures(result: Result, labels: Sequence[Sequence[str]]) -> Table:
    rows = [
        [label, quantity(name, result.value(name)), interval(result.metrics[name])]
        for name, label in labels
        if name in result.metrics
    ]
    has_intervals = any(row[2] for row in rows)
    return Table(["", "mean", "95% interval"] if has_intervals else [], rows)


def _processes(result: Result) -> str:
    runs = result.details["runs"]
    return f"{runs} processes" if runs > 1 else "1 process; --runs 3 or more gives intervals"


def startup_blocks(record: Record) -> List[Block]:
    result = next((each for each in record.results if "load_s" in each.metrics), None)
    if result is None or record.command not in _OF_ONE_MODEL:
        return []
    cache = "cold" if record.details["method"]["cold"] else "warm"
    return [
        Heading(f"Start-up ({cache} page cache, {_processes(result)})"),
        _figures(result, _STARTUP),
    ]


def calls_blocks(record: Record) -> List[Block]:
    blocks: List[Block] = []
    for result in record.results:
        if "calls_per_process" not in result.details or record.command not in _OF_ONE_MODEL:
            continue
        title = f"Calls ({result.variant}, batch {result.batch}, {_processes(result)})"
        blocks += [Heading(title), _figures(result, _CALLS), Text(_calls_note(result))]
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
    source = f"{samples['used']} of your {samples['available']} inputs" if samples else "generated"
    note = f"Inputs ({source}): {inputs or 'none'}."
    for percent in (90, 99):
        if f"latency_p{percent}_ms" not in result.metrics:
            return (
                f"{note}\nThere is no p{percent}: it needs {calls_needed(percent)} calls in each "
                f"process, and the first made {details['calls_per_process']}. Raise --duration."
            )
    return note


def trace_blocks(record: Record) -> List[Block]:
    result = headline(record)
    ops = result.details.get("trace", {}).get("ops") if result else None
    if not (result and ops):
        return []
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
    return [Heading(f"Ops ({where}, in a separate traced run)"), table, Text(note)]


def telemetry_blocks(record: Record) -> List[Block]:
    facts = record.details.get("telemetry")
    result = headline(record)
    if not (facts and result) or record.command not in (*_OF_ONE_MODEL, "watch"):
        return []
    whole_run = {"whole run": {name: metric.value for name, metric in result.metrics.items()}}
    phases = {name: seen for name, seen in result.details.get("phases", whole_run).items() if seen}
    columns = [(name, label) for name, label in _BOARD if any(name in s for s in phases.values())]
    rows = [
        [phase.replace("_", " "), *(quantity(name, seen.get(name)) for name, _ in columns)]
        for phase, seen in phases.items()
    ]
    tables = [Table(["", *(label for _, label in columns)], rows)] if columns else []
    return [Heading("Board by phase"), *tables, Text(telemetry_note(facts))]
