"""A metric from run to run, with its steps."""

import calendar
import re
from typing import List

from jetbench.record import Facts, Record
from jetbench.report.html.axes import date_axis, value_axis
from jetbench.report.html.charts.merging import merged, merging_note
from jetbench.report.html.charts.titles import axis_title, series_name
from jetbench.report.html.parts import Band, Figure, Plot, Series

_MOST_TRENDS = 48  # More than anyone scrolls through.
_MOST_STEPS = 20
_MOST_DOTS = 60


def trends(record: Record) -> List[Figure]:
    """Those with steps come first."""
    histories = [each for each in record.details.get("history", ()) if len(each["points"]) > 1]
    histories.sort(key=lambda each: not each["steps"])
    figures = [_figure(history) for history in histories[:_MOST_TRENDS]]
    if len(histories) > _MOST_TRENDS:
        note = f"These are {_MOST_TRENDS} of {len(histories):,} trends; the saved record has all."
        figures.append(Figure([], note))
    return figures


def _figure(history: Facts) -> Figure:
    runs = sorted((_moment(point), point["value"]) for point in history["points"])
    points = merged(runs)
    steps = history["steps"][-_MOST_STEPS:]
    higher_is_worse = history["metric"] != "throughput_per_s"
    rules = [
        Band(
            _moment(step),
            _moment(step),
            f"{step['ratio'] - 1:+.0%}",
            "error" if (step["ratio"] > 1) == higher_is_worse else "good",
        )
        for step in steps
    ]
    plot = Plot(
        f"{axis_title(history['metric'])}: {series_name(history)} on {history['board_id']}",
        date_axis(runs[0][0], runs[-1][0]),
        value_axis(value for _, value in points),
        [Series(points, dotted=len(points) <= _MOST_DOTS)],
        rules,
        height=120,
    )
    caption = merging_note(len(runs))
    if len(steps) < len(history["steps"]):
        caption += f" The last {len(steps)} of {len(history['steps'])} steps are marked."
    return Figure([plot], caption)


def _moment(point: Facts) -> float:
    """Far quicker than strptime, for a store of many thousand runs."""
    return calendar.timegm(tuple(map(int, re.findall(r"\d+", point["started"]))))
