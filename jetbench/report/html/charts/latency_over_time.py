"""Latency from the warm-up to the end of the timed calls."""

from typing import List

from jetbench.record import Record, Result
from jetbench.record.units import quantity
from jetbench.report.html.axes import duration_axis, value_axis
from jetbench.report.html.charts.merging import MOST_POINTS, merged, merging_note
from jetbench.report.html.charts.titles import charted
from jetbench.report.html.parts import Band, Figure, Plot, Series

_WARM_UP_SHARE = 0.2  # To scale, it would be too thin to see in a long run.
_MOST_ABOVE_STEADY = 4  # A slower warm-up call would flatten the line.


def latency_over_time(record: Record) -> List[Figure]:
    return [
        _figure(result, which)
        for result, which in charted(record)
        if len(result.details.get("over_time", ())) > 1
    ]


def _figure(result: Result, which: str) -> Figure:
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
