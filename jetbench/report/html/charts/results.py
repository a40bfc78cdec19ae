"""Which results are charted, what charts call them, and one metric of several as bars."""

import itertools
from typing import List, Sequence, Tuple

from jetbench.record import (
    Holds,
    Metric,
    Record,
    Result,
    Use,
    contents_of,
    headlines,
    kind_of,
    names_for,
    quantity,
)
from jetbench.report.html.parts import Bar, Bars
from jetbench.report.text import interval

KEY_METRICS = names_for(Use.KEY, calls_first=True)


def tell_apart(results: Sequence[Result]) -> List[str]:
    """For each result, whatever it does not share with all the others."""
    traits = [_traits(result) for result in results]
    differs = [len(set(column)) > 1 for column in zip(*traits)]
    return [", ".join(filter(None, itertools.compress(own, differs))) for own in traits]


def charted(record: Record) -> List[Tuple[Result, str]]:
    """The results that get charts of their own, each with the ending for its titles."""
    results = headlines(record)
    named = [(each, name and f": {name}") for each, name in zip(results, tell_apart(results))]
    has_winner = contents_of(record) & (Holds.TUNING | Holds.POWER_MODES)
    return named[:1] if has_winner else named


def _traits(result: Result) -> List[str]:
    batch = f"batch {result.batch}" if result.batch else ""
    side = str(result.details.get("side", ""))
    mode = str(result.details.get("power_mode", {}).get("name", ""))
    return [side, mode, result.model, result.variant, (result.device or "").upper(), batch]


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
