"""Start-up, phase after phase."""

from typing import Dict, Hashable, List, Tuple

from jetbench.record import Metric, Record, Result, kind_of, quantity
from jetbench.record.metrics import METRICS
from jetbench.report.html.charts.results import charted
from jetbench.report.html.parts import Bar, Bars, Figure
from jetbench.report.text import interval

_PHASES = ("import_s", "device_s", "load_s", "first_call_s")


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
    phases = [name for name in _PHASES if name in metrics]
    bars: List[Bar] = []

    def add(label: str, start: float, length: Metric, tone: str) -> float:
        end = start + length.value
        bars.append(Bar(label, start, end, quantity("_s", length.value), tone, interval(length)))
        return end

    rest = (result.value("ready_s") or 0) - sum(metrics[name].value for name in phases)
    now = add("Python's start, and the rest", 0, Metric(rest), "muted") if rest > 0 else 0
    for name in phases:
        within, now = now, add(kind_of(name).label, now, metrics[name], "main")
        for part in METRICS.values():
            if part.part_of == name and part.name in metrics:
                within = add(part.row_label, within, metrics[part.name], "second")
    return bars
