"""What was chosen among: the forms of a model, the power modes, or A and B."""

from typing import Dict, List, Optional, Tuple

from jetbench.record import Metric, Record, kind_of
from jetbench.record.types.details import TriedMode, Tuning
from jetbench.report.html.charts.results import metric_bar
from jetbench.report.html.parts import Band, Bars, Figure, Label, Plot, Series
from jetbench.report.html.scaling import merged, merging_note, value_axis

_MOST_MODES = 64  # A board has about ten.
_HEADROOM = 1.12  # For the name above the highest dot.
_SLOWEST_PLOTTED = 1.5  # Times the baseline. A slower one would squeeze the others together.
_TONES = {"A": "main", "B": "warning"}


def candidates(record: Record) -> List[Figure]:
    tuning = record.details.get("tuning")
    if not tuning:
        return []
    name = tuning["metric"]
    tones, legend = _roles(tuning)
    bars = [
        metric_bar(each.variant, name, each.metrics[name], tones.get(each.variant, "main"))
        for each in record.results
        if each.status == "ok" and name in each.metrics
    ]
    return [Figure([Bars(kind_of(name).heading, bars)], legend=legend)] if len(bars) > 1 else []


def accuracy_against_latency(record: Record) -> List[Figure]:
    """Without a score, the error of the outputs stands in for accuracy."""
    tuning = record.details.get("tuning", {})
    metric = tuning["task"]["metric"] if "task" in tuning else None
    tones, legend = _roles(tuning)
    dots, series = [], []
    roles = [each.value("latency_p50_ms") or 0 for each in record.results if each.variant in tones]
    slowest_ms = _SLOWEST_PLOTTED * max(roles, default=0)
    # The names of the winner and the baseline get the first pick of places.
    for result in sorted(record.results, key=lambda each: each.variant not in tones):
        latency, accuracy = result.value("latency_p50_ms"), result.details.get("accuracy")
        height = result.value(metric) if metric else accuracy and accuracy["error"]
        if latency and latency <= slowest_ms and isinstance(height, (int, float)):
            tone = tones.get(result.variant, "main" if result.status == "ok" else "warning")
            dots.append(Label(latency, height, result.variant))
            series.append(Series([(latency, height)], tone, joined=False, dotted=True))
    if len(dots) < 2:
        return []
    heights = [dot.y for dot in dots]
    margin = (_HEADROOM - 1) * (max(heights) - min(heights)) or (0.5 if metric else 0.01)
    fps = tuning.get("fps")
    frame_ms = 1000 / fps if fps else 0
    plot = Plot(
        kind_of(metric).heading_with_unit if metric else "Error of the outputs",
        value_axis([frame_ms, *(dot.x for dot in dots)], steps=6),
        value_axis(
            [min(heights) - margin * bool(metric), max(heights) + margin], from_zero=not metric
        ),
        series[::-1],
        bands=[Band(frame_ms, frame_ms, f"{fps:g} a second")] if fps else [],
        labels=dots,
        x_title=kind_of("latency_p50_ms").heading_with_unit,
        height=240,
    )
    legend += [("warning", "rejected")] * any(each.tone == "warning" for each in series)
    return [
        Figure([plot], f"{'Higher' if metric else 'Lower'} and further left is better.", legend)
    ]


def _roles(tuning: Tuning) -> Tuple[Dict[Optional[str], str], List[Tuple[str, str]]]:
    """The tone of a candidate by its name, and the legend. The baseline can also be the winner."""
    roles = {
        tuning.get("baseline"): ("muted", "baseline"),
        tuning.get("winner"): ("good", "winner"),
    }
    roles.pop(None, None)
    return {variant: tone for variant, (tone, _) in roles.items()}, list(roles.values())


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
