"""What a tuning chose among: the forms of a model, or the power modes."""

from typing import List

from jetbench.compat import Literal
from jetbench.record import Metric, Record, headlines, kind_of
from jetbench.record.types.details import TriedMode
from jetbench.report.html.axes import value_axis
from jetbench.report.html.charts.results import metric_bar
from jetbench.report.html.parts import Bars, Figure, Label, Plot, Series

_LATENCY: Literal["latency_p50_ms"] = "latency_p50_ms"
_ENERGY: Literal["energy_per_call_mj"] = "energy_per_call_mj"
_MOST_MODES = 64  # A board has about ten.
_HEADROOM = 1.12  # For the name above the highest dot.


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


def power_modes(record: Record) -> List[Figure]:
    modes = [mode for mode in record.details.get("power_modes", ()) if mode.get(_LATENCY)]
    if not modes:
        return []
    legend = [("good", "chosen")] if any(mode["chosen"] for mode in modes) else []
    if len(modes) > _MOST_MODES or not all(mode.get(_ENERGY) for mode in modes):
        bars = [metric_bar(m["name"], _LATENCY, Metric(m[_LATENCY] or 0), _tone(m)) for m in modes]
        return [Figure([Bars(kind_of(_LATENCY).heading, bars)], legend=legend)]
    modes.sort(key=lambda mode: not mode["chosen"])  # Its name gets the first pick of places.
    dots = [Label(mode[_LATENCY] or 0, mode[_ENERGY] or 0, mode["name"]) for mode in modes]
    plot = Plot(
        kind_of(_ENERGY).heading_with_unit,
        value_axis((dot.x for dot in dots), steps=6),
        value_axis((dot.y * _HEADROOM for dot in dots), steps=6),
        [Series([dot[:2]], _tone(m), joined=False, dotted=True) for dot, m in zip(dots, modes)],
        labels=dots,
        x_title=kind_of(_LATENCY).heading_with_unit,
        height=240,
    )
    return [Figure([plot], "Lower and further left is better.", legend)]


def _tone(mode: TriedMode) -> str:
    return "good" if mode["chosen"] else "main"
