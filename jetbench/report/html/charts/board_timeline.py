"""Load, clocks, power and heat on one time axis, below a program's frame rate."""

import itertools
from typing import List, Sequence, cast

from jetbench.record import OTHER_CALL_STYLES, Record, Result, Use, kind_of, names_for, quantity
from jetbench.record.types.result import Moment
from jetbench.report.html.charts.results import charted
from jetbench.report.html.parts import Axis, Band, Figure, Plot, Point, Series
from jetbench.report.html.scaling import (
    MOST_POINTS,
    XY,
    duration_axis,
    merged,
    merging_note,
    value_axis,
)
from jetbench.telemetry.series import GAP_S

_METRICS = names_for(Use.BOARD)
_OF_FRAMES = ("frames_per_s", "rss_mib")
_PHASE_TONES = {
    "import": "muted",
    "device": "second",
    "load": "warning",
    "first_call": "good",
    "warm_up": "third",
    "calls": "main",
    "start_up": "muted",
    "frames": "main",
}
_HEIGHT = 76
_MARK_SHARE = 0.08


def board_timeline(record: Record) -> List[Figure]:
    stretches = record.details.get("profile", {}).get("over_time", [])
    frames = [cast(Moment, each) for each in stretches if "exit_status" in record.details]
    return [
        _figure(result, which, frames)
        for result, which in charted(record)
        if frames or any(n in row for row in result.details.get("timeline", ()) for n in _METRICS)
    ]


def _figure(result: Result, which: str, frames: Sequence[Moment]) -> Figure:
    timeline, times = result.details.get("timeline", []), result.details.get("phase_times", {})
    lasting = [name for name in _PHASE_TONES if name in times and times[name][1] > times[name][0]]
    phases = {name: times[name] for name in lasting}
    end = max(
        [
            *(row["t_s"] for row in timeline[-1:]),
            result.value("wall_s") or 0,
            *(p[1] for p in times.values()),
        ]
    )
    legend = [(_PHASE_TONES[name], name.replace("_", " ")) for name in phases]
    bands = [
        Band(start, stop, label, tone)
        for (start, stop), (tone, label) in zip(phases.values(), legend)
    ]
    caption = "The first process." if phases and not frames else "The whole run."
    if set(times).intersection(OTHER_CALL_STYLES):
        caption += " The other ways of calling follow the timed calls."
    throttling = (result.details.get("events") or [{}])[0].get("throttling")
    if throttling:
        caption += f" The board throttled for {quantity('_s', throttling['seconds'])}."
    throttled = _throttled_stretches(timeline)
    if throttled:
        legend.append(("error", "throttled"))
    x, panels = duration_axis(end), []
    drawn = [(name, frames) for name in _OF_FRAMES] + [(name, timeline) for name in _METRICS]
    for name, rows in drawn:
        if not any(name in row for row in rows):
            continue
        plot = _plot(name, rows, x, bands)
        top = plot.y.low + _MARK_SHARE * (plot.y.high - plot.y.low)
        marks = [Band(start, stop, tone="error", top=top) for start, stop in throttled]
        panels.append(plot._replace(bands=[*bands, *marks]))
    return Figure(_stacked(panels, which), caption + merging_note(len(timeline)), legend)


def _throttled_stretches(timeline: Sequence[Moment]) -> List[XY]:
    """A row stands for the time around its `t_s`, so the first tells half a row's width."""
    half = timeline[0]["t_s"] if timeline else 0
    runs = itertools.groupby(timeline, lambda row: row.get("throttled"))
    stretches = [[row["t_s"] for row in rows] for is_throttled, rows in runs if is_throttled]
    return [(times[0] - half, times[-1] + half) for times in stretches[:MOST_POINTS]]


def _plot(name: str, timeline: Sequence[Moment], x: Axis, bands: Sequence[Band]) -> Plot:
    points = merged([(row["t_s"], row[name]) for row in timeline if name in row])
    values = [value for _, value in points] + [100] * name.endswith("_pct")
    y = value_axis(values, from_zero=name != "max_temp_c", steps=3)
    line = _broken_at_gaps(points, timeline)
    dotted = len(line) > len(points) or len(points) == 1  # A lone sample makes no line.
    return Plot(
        kind_of(name).heading_with_unit, x, y, [Series(line, dotted=dotted)], bands, height=_HEIGHT
    )


def _stacked(plots: List[Plot], which: str) -> List[Plot]:
    """Only the first names the phases, and only the last has ticks."""
    plots[0] = plots[0]._replace(title=plots[0].title + which)
    plots[1:] = [p._replace(bands=[b._replace(label="") for b in p.bands]) for p in plots[1:]]
    plots[:-1] = [plot._replace(x=plot.x._replace(ticks=[])) for plot in plots[:-1]]
    return plots


def _broken_at_gaps(points: Sequence[XY], timeline: Sequence[Moment]) -> List[Point]:
    """A line across a time without samples would show values that nobody measured."""
    steps = sorted(b["t_s"] - a["t_s"] for a, b in zip(timeline, timeline[1:]))
    stretch = 1 if len(timeline) <= MOST_POINTS else 4 * len(timeline) / MOST_POINTS + 2
    longest = max(GAP_S, 1.5 * stretch * steps[len(steps) // 2]) if steps else GAP_S
    line: List[Point] = list(points[:1])
    for before, point in zip(points, points[1:]):
        line += [(point[0], None), point] if point[0] - before[0] > longest else [point]
    return line
