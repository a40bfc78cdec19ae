"""Start-up, phase after phase."""

from typing import Dict, Hashable, List, Tuple

from jetbench.record import Metric, Record, Result
from jetbench.report.figures import interval, quantity
from jetbench.report.html.charts.titles import charted
from jetbench.report.html.parts import Bar, Bars, Figure

_PHASES = (
    ("import_s", "import"),
    ("device_s", "device start-up"),
    ("load_s", "load"),
    ("first_call_s", "first call"),
)
_LOAD_PARTS = (
    ("load_read_s", "reading"),
    ("load_parse_s", "protobuf parsing"),
    ("load_build_s", "building the graph"),
    ("load_restore_s", "restoring variables"),
)


def waterfall(record: Record) -> List[Figure]:
    """One for each form of a model: its other batch sizes would say the same."""
    firsts: Dict[Hashable, Tuple[Result, str]] = {}
    for result, which in charted(record):
        if "load_s" in result.metrics:
            form = (result.details.get("side"), result.model, result.variant, result.device)
            firsts.setdefault(form, (result, which))
    return [
        Figure([Bars(f"Phases of start-up{which}", _bars(result))])
        for result, which in firsts.values()
    ]


def _bars(result: Result) -> List[Bar]:
    metrics = result.metrics
    phases = [(name, label) for name, label in _PHASES if name in metrics]
    bars: List[Bar] = []

    def add(label: str, start: float, length: Metric, tone: str) -> float:
        end = start + length.value
        bars.append(Bar(label, start, end, quantity("_s", length.value), tone, interval(length)))
        return end

    rest = (result.value("ready_s") or 0) - sum(metrics[name].value for name, _ in phases)
    now = add("Python's start, and the rest", 0, Metric(rest), "muted") if rest > 0 else 0
    for name, label in phases:
        within, now = now, add(label, now, metrics[name], "main")
        for part, part_label in _LOAD_PARTS if name == "load_s" else ():
            if part in metrics:
                within = add(f"- {part_label}", within, metrics[part], "second")
    return bars
