"""The calls' latencies: their spread, their course, and the other ways of calling."""

import collections
from typing import List, Sequence

from jetbench.record import OTHER_CALL_STYLES, Record, Result, quantity
from jetbench.report.html.charts.results import charted, metric_bars
from jetbench.report.html.parts import Band, Figure, Plot, Series
from jetbench.report.html.scaling import (
    MOST_POINTS,
    duration_axis,
    merged,
    merging_note,
    value_axis,
)

_BINS = 30
_QUANTILES = 101
_WARM_UP_SHARE = 0.2  # To scale, it would be too thin to see in a long run.
_MOST_ABOVE_STEADY = 4  # A slower warm-up call would flatten the line.


def latency_distribution(record: Record) -> List[Figure]:
    return [
        _distribution(result.details["latency_quantiles_ms"], f"Share of calls (%){which}")
        for result, which in charted(record)
        if result.details.get("latency_quantiles_ms")
    ]


def _distribution(quantiles: Sequence[float], title: str) -> Figure:
    if len(quantiles) != _QUANTILES:
        raise ValueError(f"{len(quantiles)} quantiles of latency, not {_QUANTILES}")
    # Each stands for a hundredth of the calls. The last, often far out, would squeeze the rest.
    shown = quantiles[:-1]
    x = value_axis(shown, from_zero=False, steps=6)
    width = (x.high - x.low) / _BINS
    shares = collections.Counter(min(int((ms - x.low) / width), _BINS - 1) for ms in shown)
    bands = [
        Band(x.low + n * width, x.low + (n + 0.92) * width, tone="main", top=share)
        for n, share in sorted(shares.items())
    ]
    bands.append(Band(quantiles[50], quantiles[50], "median"))
    plot = Plot(title, x, value_axis(shares.values()), bands=bands, x_title="latency (ms)")
    caption = f"The first process's calls. The slowest took {quantity('_ms', quantiles[-1])}"
    return Figure([plot], caption + (", off the axis." if quantiles[-1] > x.high else "."))


def latency_over_time(record: Record) -> List[Figure]:
    return [
        _over_time(result, which)
        for result, which in charted(record)
        if len(result.details.get("over_time", ())) > 1
    ]


def _over_time(result: Result, which: str) -> Figure:
    windows = result.details["over_time"]
    steady = merged([(window["t_s"], window["latency_p50_ms"]) for window in windows])
    x = duration_axis(windows[-1]["t_s"])
    series, bands = [Series(steady, dotted=True)], []
    caption = f"The median of each stretch of the first process.{merging_note(len(windows))}"
    warm_up = result.details.get("warm_up_ms", [])[:MOST_POINTS]
    early = []
    if warm_up:
        x = x._replace(low=-_WARM_UP_SHARE * x.high)
        ceiling = _MOST_ABOVE_STEADY * max(ms for _, ms in steady)
        places = [x.low * (1 - (n + 0.5) / len(warm_up)) for n in range(len(warm_up))]
        early = [(place, ms) for place, ms in zip(places, warm_up) if ms <= ceiling]
        series.append(Series(early, "warning", dotted=True))
        bands.append(Band(x.low, 0, "warm-up"))
        caption += f" Before 0 are the first {len(warm_up)} calls of the warm-up, evenly spaced"
        if len(early) < len(warm_up):
            slowest = quantity("_ms", max(warm_up))
            caption += f", with {len(warm_up) - len(early)} above the axis (up to {slowest})"
        caption += "."
    y = value_axis(ms for _, ms in steady + early)
    panels = [Plot(f"Latency over time (ms){which}", x, y, series, bands)]
    if "rss_growth_mib" in result.metrics:
        memory = merged([(window["t_s"], window["rss_mib"]) for window in windows])
        y = value_axis((mib for _, mib in memory), steps=2)
        panels.append(Plot("Memory of the process (MiB)", x, y, [Series(memory)], height=70))
    return Figure(panels, caption)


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
