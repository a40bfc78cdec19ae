"""One metric of several results, as bars."""

from typing import List, Sequence, Tuple

from jetbench.record import Metric, Result
from jetbench.record.metrics import kind_of
from jetbench.record.units import quantity
from jetbench.report.figures import interval
from jetbench.report.html.parts import Bar, Bars


def metric_bar(label: str, name: str, metric: Metric, tone: str = "main") -> Bar:
    figure = quantity(name, metric.value)
    return Bar(label, 0, metric.value, figure, tone, interval(metric), metric.low, metric.high)


def metric_bars(name: str, results: Sequence[Tuple[str, Result]]) -> List[Bars]:
    """Nothing unless two or more of the labelled results have the metric."""
    bars = [
        metric_bar(label, name, result.metrics[name])
        for label, result in results
        if name in result.metrics
    ]
    return [Bars(kind_of(name).heading, bars)] if len(bars) > 1 else []
