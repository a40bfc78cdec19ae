"""The forms of a model that a tuning measured, by its goal."""

from typing import List

from jetbench.record import Record
from jetbench.record.headlines import headlines
from jetbench.record.metrics import kind_of
from jetbench.report.html.charts.metric_bars import metric_bar
from jetbench.report.html.parts import Bars, Figure


def candidates(record: Record) -> List[Figure]:
    tuning = record.details.get("tuning")
    if not tuning:
        return []
    name = tuning["metric"]
    # The baseline can also be the winner.
    roles = {
        tuning.get("baseline"): ("muted", "baseline"),
        tuning.get("winner"): ("good", "winner"),
    }
    roles.pop(None, None)
    tones = {variant: tone for variant, (tone, _) in roles.items()}
    bars = [
        metric_bar(each.variant, name, each.metrics[name], tones.get(each.variant, "main"))
        for each in headlines(record)
        if name in each.metrics
    ]
    figure = Figure([Bars(kind_of(name).heading, bars)], legend=list(roles.values()))
    return [figure] if len(bars) > 1 else []
