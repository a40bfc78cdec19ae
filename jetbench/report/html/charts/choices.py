"""What was chosen among: the forms of a model, the power modes, or A and B."""

from typing import List

from jetbench.record import Metric, Record, headlines, kind_of
from jetbench.record.types.details import TriedMode
from jetbench.report.html.charts.results import metric_bar
from jetbench.report.html.parts import Bars, Figure, Label, Plot, Series
from jetbench.report.html.scaling import merged, merging_note, value_axis

_MOST_MODES = 64  # A board has about ten.
_HEADROOM = 1.12  # For the name above the highest dot.
_TONES = {"A": "main", "B": "warning"}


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
    modes = [mode for mode in record.details.get("power_modes", ()) if mode.get("latency_p50_ms")]
    if not modes:
        return []
    legend = [("good", "chosen")] if any(mode["chosen"] for mode in modes) else []
    if len(modes) > _MOST_MODES or not all(mode.get("energy_per_call_mj") for mode in modes):
        bars = [
            metric_bar(m["name"], "latency_p50_ms", Metric(m["latency_p50_ms"] or 0), _tone(m))
            for m in modes
        ]
        return [Figure([Bars(kind_of("latency_p50_ms").heading, bars)], legend=legend)]
    modes.sort(key=lambda mode: not mode["chosen"])  # Its name gets the first pick of places.
    dots = [
        Label(mode["latency_p50_ms"] or 0, mode["energy_per_call_mj"] or 0, mode["name"])
        for mode in modes
    ]
    plot = Plot(
        kind_of("energy_per_call_mj").heading_with_unit,
        value_axis((dot.x for dot in dots), steps=6),
        value_axis((dot.y * _HEADROOM for dot in dots), steps=6),
        [Series([dot[:2]], _tone(m), joined=False, dotted=True) for dot, m in zip(dots, modes)],
        labels=dots,
        x_title=kind_of("latency_p50_ms").heading_with_unit,
        height=240,
    )
    return [Figure([plot], "Lower and further left is better.", legend)]


def _tone(mode: TriedMode) -> str:
    return "good" if mode["chosen"] else "main"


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
