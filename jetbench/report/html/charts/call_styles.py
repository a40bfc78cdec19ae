"""The ways of calling a Keras model, against each other."""

from typing import List

from jetbench.record import Record
from jetbench.record.headlines import OTHER_CALL_STYLES
from jetbench.report.html.charts.metric_bars import metric_bars
from jetbench.report.html.charts.titles import charted
from jetbench.report.html.parts import Figure


def call_styles(record: Record) -> List[Figure]:
    others = [result for result in record.results if result.variant in OTHER_CALL_STYLES]
    figures = []
    for result, which in charted(record):
        styles = [
            each for each in others if (each.model, each.batch) == (result.model, result.batch)
        ]
        labelled = [(each.variant, each) for each in [result, *styles]]
        figures += [
            Figure([bars._replace(title=f"Median latency by way of calling{which}")])
            for bars in metric_bars("latency_p50_ms", labelled)
        ]
    return figures
