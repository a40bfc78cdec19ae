"""Latency against energy, a dot for each power mode."""

from typing import List

from jetbench.record import Facts, Metric, Record
from jetbench.report.html.axes import value_axis
from jetbench.report.html.charts.metric_bars import metric_bar
from jetbench.report.html.charts.titles import axis_title, metric_title
from jetbench.report.html.parts import Bars, Figure, Label, Plot, Series

_LATENCY, _ENERGY = "latency_p50_ms", "energy_per_call_mj"
_MOST_MODES = 64  # A board has about ten.
_HEADROOM = 1.12  # For the name above the highest dot.


def power_modes(record: Record) -> List[Figure]:
    modes = [mode for mode in record.details.get("power_modes", ()) if mode.get(_LATENCY)]
    if not modes:
        return []
    legend = [("good", "chosen")] if any(mode["chosen"] for mode in modes) else []
    if len(modes) > _MOST_MODES or not all(mode.get(_ENERGY) for mode in modes):
        bars = [metric_bar(m["name"], _LATENCY, Metric(m[_LATENCY]), _tone(m)) for m in modes]
        return [Figure([Bars(metric_title(_LATENCY), bars)], legend=legend)]
    modes.sort(key=lambda mode: not mode["chosen"])  # Its name gets the first pick of places.
    plot = Plot(
        axis_title(_ENERGY),
        value_axis((mode[_LATENCY] for mode in modes), steps=6),
        value_axis((mode[_ENERGY] * _HEADROOM for mode in modes), steps=6),
        [Series([(m[_LATENCY], m[_ENERGY])], _tone(m), joined=False, dotted=True) for m in modes],
        labels=[Label(mode[_LATENCY], mode[_ENERGY], mode["name"]) for mode in modes],
        x_title=axis_title(_LATENCY),
        height=240,
    )
    return [Figure([plot], "Lower and further left is better.", legend)]


def _tone(mode: Facts) -> str:
    return "good" if mode["chosen"] else "main"
