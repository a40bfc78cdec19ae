"""A and B of a comparison, process by process."""

from typing import List

from jetbench.record import Record, kind_of
from jetbench.report.html.axes import value_axis
from jetbench.report.html.charts.merging import merged, merging_note
from jetbench.report.html.parts import Figure, Plot, Series

_TONES = {"A": "main", "B": "warning"}


def sides(record: Record) -> List[Figure]:
    """Only where they alternated, so that the nth process of each saw the same board."""
    comparison = record.details.get("comparison")
    if not (comparison and comparison["interleaved"]):
        return []
    metric = comparison["metric"]
    lines = {
        result.details["side"]: [(n, trial[metric]) for n, trial in enumerate(trials, 1)]
        for result, trials in ((each, each.details.get("trials")) for each in record.results)
        if trials and metric in result.metrics
    }
    pairs = max(map(len, lines.values()), default=0)
    if pairs < 2:
        return []
    x = value_axis([1, pairs], from_zero=False, steps=min(pairs - 1, 8))
    x = x._replace(ticks=[tick for tick in x.ticks if tick[0] == int(tick[0])])
    y = value_axis(value for line in lines.values() for _, value in line)
    series = [Series(merged(line), _TONES[side], dotted=True) for side, line in lines.items()]
    plot = Plot(kind_of(metric).heading_with_unit, x, y, series, x_title="pair of processes")
    return [Figure([plot], merging_note(pairs), [(_TONES[side], side) for side in lines])]
