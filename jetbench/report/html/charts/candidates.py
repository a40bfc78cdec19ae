"""The forms of a model that a tuning measured."""

from typing import List

from jetbench.record import Record
from jetbench.report.html.charts.metric_bars import metric_bars
from jetbench.report.html.parts import Figure
from jetbench.rules.measured import headlines

_ALSO_SHOWN = ("latency_p50_ms", "ready_s", "peak_rss_mib", "energy_per_call_mj")


def candidates(record: Record) -> List[Figure]:
    """The goal's metric first, then what the winner trades for it."""
    tuning = record.details.get("tuning")
    if not tuning:
        return []
    results = headlines(record)
    winners = [each for each in results if each.variant == tuning["winner"]]
    labelled = [
        (each.variant + " (baseline)" * (each.variant == tuning["baseline"]), each)
        for each in results
    ]
    names = dict.fromkeys([tuning["metric"], *_ALSO_SHOWN])
    panels = [bars for name in names for bars in metric_bars(name, labelled, winners)]
    return [Figure(panels, legend=[("good", "the winner")] if winners else [])] if panels else []
