"""The runs of trtexec in a log."""

from typing import List

from jetbench.record import Record, Result, kind_of, quantity
from jetbench.record.types.log import TrtexecRun
from jetbench.report.blocks import Block, Heading, Table, Text

_LISTED_RUNS = 10
_FIGURES = (
    "latency_p50_ms",
    "gpu_compute_p50_ms",
    "latency_p90_ms",
    "latency_p99_ms",
    "enqueue_p50_ms",
    "throughput_per_s",
    "build_s",
)


def trtexec_blocks(record: Record) -> List[Block]:
    return [block for result in _runs(record) for block in _run_blocks(result)]


def trtexec_lines(record: Record) -> List[str]:
    """Of the last run, which is the one that a user has just made."""
    runs = _runs(record)
    if not runs:
        return []
    last, p50_ms = runs[-1], runs[-1].value("latency_p50_ms")
    which = f"In the last of {len(runs)} runs of trtexec" if runs[1:] else "Under trtexec"
    outcome = f"takes {quantity('_ms', p50_ms)} a call" if p50_ms else "was not timed"
    return [f"{which}, {last.model} {'failed' if last.status == 'failed' else outcome}."]


def trtexec_table(record: Record) -> List[Block]:
    runs = _runs(record)
    if len(runs) < 2:
        blocks = trtexec_blocks(record)
        return [each for each in blocks if not (isinstance(each, Table) and each.header)]
    rows = [
        [
            str(each.details["trtexec"]["first"]),
            each.model,
            each.details["trtexec"].get("precision", ""),
            *(quantity(name, each.value(name)) for name in ("latency_p50_ms", "throughput_per_s")),
            each.status * (each.status != "ok"),
        ]
        for each in runs[-_LISTED_RUNS:]
    ]
    header = ["line", "model", "precision", "p50", "throughput", ""]
    return [Heading("Runs of trtexec"), Table(header, rows)]


def _runs(record: Record) -> List[Result]:
    is_compared = "comparison" in record.details
    return [each for each in record.results if "trtexec" in each.details and not is_compared]


def _run_blocks(result: Result) -> List[Block]:
    run = result.details["trtexec"]
    blocks: List[Block] = [Heading(f"trtexec: {result.model} (from line {run['first']})")]
    if result.reason:
        blocks.append(Text("It failed. " * (result.status == "failed") + result.reason))
    figures = [name for name in _FIGURES if name in result.metrics]
    rows = [[kind_of(name).heading, quantity(name, result.value(name))] for name in figures]
    rows += [[label, value] for label, value in _settings(run) if value]
    if rows:
        blocks.append(Table([], rows))
    if "costliest" in run:
        layers = [
            [quantity("_ms", each["ms"]), quantity("_pct", each["share_pct"]), each["name"]]
            for each in run["costliest"]
        ]
        header = ["Time a call", "Share", f"Costliest of {run['profiled_layers']} layers"]
        blocks.append(Table(header, layers))
    return blocks


def _settings(run: TrtexecRun) -> List[List[str]]:
    layers = [f"{count} on the {device.upper()}" for device, count in sorted(run["layers"].items())]
    gpu = [run.get("gpu"), "sms" in run and f"SMs: {run['sms']}"]
    return [
        ["Precision allowed", run.get("precision", "")],
        ["Layers", ", ".join(layers)],
        ["GPU", ", ".join(each for each in gpu if each)],
        ["TensorRT", run.get("version", "")],
    ]
