"""Turns a chart into coordinates for the templates, which draw it and escape its names."""

import itertools
from typing import Any, Dict, List, Optional, Tuple, Union

from jetbench.report.html.parts import Bars, Plot, Series, StackedBar

_WIDTH = 680
_LEFT, _RIGHT, _TOP = 68, 28, 26
_LETTER_WIDTH = 10  # At the larger type of a phone's screen.
_LINE_HEIGHT = 17
_LONGEST_LABEL = 24


def draw_plot(plot: Plot) -> Dict[str, Any]:
    """Every plot has the same margins, so that stacked ones share one x axis."""

    def place(x: float, y: float) -> Tuple[float, float]:
        across = (x - plot.x.low) / (plot.x.high - plot.x.low) * (_WIDTH - _LEFT - _RIGHT)
        up = (y - plot.y.low) / (plot.y.high - plot.y.low) * plot.height
        return round(_LEFT + across, 1), round(_TOP + plot.height - up, 1)

    def stretches(series: Series) -> List[List[Tuple[float, float]]]:
        runs = itertools.groupby(series.points, lambda point: point[1] is not None)
        return [[place(x, y or 0) for x, y in run] for is_measured, run in runs if is_measured]

    bands, labels = [], _Labels()
    for band in plot.bands:
        left, top = place(band.start, plot.y.high if band.top is None else band.top)
        right, bottom = place(band.end, plot.y.low)
        width, height = round(right - left, 1), round(bottom - top, 1)
        if band.end > band.start:
            width = max(width, 0.5)  # A very short phase is still a band, not a rule.
        bands.append({"band": band, "x": left, "y": top, "width": width, "height": height})
        if not width or width >= len(band.label) * _LETTER_WIDTH * 0.8:
            labels.add(band.label, (left + right) / 2, [_TOP - 6])
    for label in plot.labels:
        x, y = place(label.x, label.y)
        labels.add(label.text, x, [y - 11, y + 22, y - 11 - _LINE_HEIGHT])
    return {
        "box": f"0 0 {_WIDTH} {_TOP + plot.height + (30 if plot.x.ticks else 4)}",
        "right": _WIDTH - _RIGHT,
        "x_ticks": [(place(x, plot.y.low), label) for x, label in plot.x.ticks],
        "y_ticks": [(place(plot.x.low, y), label) for y, label in plot.y.ticks],
        "series": [(series, stretches(series)) for series in plot.series],
        "bands": bands,
        "labels": labels.placed,
    }


class _Labels:
    """Each takes the first of its heights that is free, or is left out."""

    def __init__(self) -> None:
        self.placed: List[Dict[str, Any]] = []

    def add(self, text: str, x: float, heights: List[float]) -> None:
        text = text if len(text) <= _LONGEST_LABEL else f"{text[: _LONGEST_LABEL - 3]}..."
        half = len(text) * _LETTER_WIDTH / 2
        x = min(max(x, half), _WIDTH - half)
        for y in heights if text else ():
            if not any(
                abs(x - other["x"]) < 0.8 * (half + other["half"])
                and abs(y - other["y"]) < _LINE_HEIGHT
                for other in self.placed
            ):
                self.placed.append({"text": text, "x": round(x), "y": round(y), "half": half})
                return


def draw_bars(chart: Union[Bars, StackedBar]) -> List[Tuple[Any, ...]]:
    """Places are percentages, so that bars stretch with the page while their names wrap."""
    longest = max(bar.end for bar in chart.bars)
    # A very wide interval runs off the edge, rather than shrink every bar.
    scale = min(max(bar.high or bar.end for bar in chart.bars), 1.5 * longest) or 1

    def percent(value: Optional[float]) -> Optional[float]:
        return None if value is None else round(min(100, max(0, 100 * value / scale)), 2)

    return [
        (bar, *map(percent, (bar.start, bar.end - bar.start, bar.low, bar.high)))
        for bar in chart.bars
    ]
