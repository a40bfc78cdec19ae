"""Turns a chart into coordinates for the templates.

pygal draws the axes, lines and dots. It is given numbers only: every name from a record goes
through the templates, which escape it.
"""

import copy
import re
from typing import Any, Dict, List, Optional, Tuple
from xml.etree import ElementTree

import pygal
from markupsafe import Markup

from jetbench.report.html.parts import Axis, Bars, Plot

_WIDTH = 680
_LEFT, _RIGHT, _TOP = 68, 28, 26
_LETTER_WIDTH = 10  # At the larger type of a phone's screen.
_LINE_HEIGHT = 17
_LONGEST_LABEL = 24


class _Chart(pygal.XY):
    margin_box: Any

    def _compute_margin(self) -> None:
        """Margins stay as given, so that stacked plots share one x axis."""
        given = copy.copy(self.margin_box)
        super()._compute_margin()
        self.margin_box = given


def draw_plot(plot: Plot) -> Dict[str, Any]:
    chart = _chart(plot)
    views = []

    def keep_view(root: Any) -> Any:
        views.append(chart.view)  # pygal drops it once it has rendered.
        return root

    chart.add_xml_filter(keep_view)
    graph = _bare_graph(chart.render(), plot)

    def place(x: float, y: float) -> Tuple[float, float]:
        across, down = views[0]((x, y))
        return round(_LEFT + across, 1), round(_TOP + down, 1)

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
    box = f"0 0 {_WIDTH} {chart.config.height}"
    return {"box": box, "graph": graph, "bands": bands, "labels": labels.placed}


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


def _chart(plot: Plot) -> _Chart:
    chart = _Chart(
        width=_WIDTH,
        height=_TOP + plot.height + _bottom(plot),
        margin_left=_LEFT,
        margin_right=_RIGHT,
        margin_top=_TOP,
        margin_bottom=_bottom(plot),
        xrange=(plot.x.low, plot.x.high),
        range=(plot.y.low, plot.y.high),
        x_labels=_ticks(plot.x),
        y_labels=_ticks(plot.y),
        show_x_labels=bool(plot.x.ticks),
        show_legend=False,
        truncate_label=-1,
        css=[],
        js=[],
    )
    for series in plot.series:
        chart.add(
            "",
            list(series.points),
            stroke=series.joined,
            show_dots=series.dotted,
            dots_size=3 if series.joined else 4.5,
            allow_interruptions=True,
        )
    # Unseen; without it pygal takes a plot of bands alone, or of zeros, for one with no data.
    corners = [(plot.x.low, plot.y.low), (plot.x.high, plot.y.high)]
    chart.add("", corners, stroke=False, show_dots=False)
    return chart


def _bottom(plot: Plot) -> int:
    return 30 if plot.x.ticks else 4


def _ticks(axis: Axis) -> List[Dict[str, Any]]:
    return [{"value": value, "label": label} for value, label in axis.ticks or [(axis.low, "")]]


def _bare_graph(svg: bytes, plot: Plot) -> Markup:
    """Without pygal's script, style, tooltips and addresses, and with a tone on each series."""
    graph = ElementTree.fromstring(svg).find("{http://www.w3.org/2000/svg}g")
    assert graph is not None
    for node in reversed(list(graph.iter())):  # Children first, so that emptied groups go too.
        node.tag = node.tag.partition("}")[2]
        node[:] = [child for child in node if len(child) or child.tag in ("path", "circle", "text")]
        index = re.match(r"series serie-(\d+)", node.get("class", ""))
        if index and len(node):
            node.set("class", f"series {plot.series[int(index.group(1))].tone}")
        if node.tag == "circle":
            del node.attrib["class"]
        for name in {"d", "x", "y", "cx", "cy"}.intersection(node.keys()):
            node.set(name, re.sub(r"(\.\d)\d+(?![\de])", r"\1", node.attrib[name]))
    return Markup(ElementTree.tostring(graph, encoding="unicode"))


def draw_bars(chart: Bars) -> List[Dict[str, Any]]:
    """Places are percentages, so that bars stretch with the page while their names wrap."""
    longest = max(bar.end for bar in chart.bars)
    # A very wide interval runs off the edge, rather than shrink every bar.
    scale = min(max(bar.high or bar.end for bar in chart.bars), 1.5 * longest) or 1

    def percent(value: Optional[float]) -> Optional[float]:
        return None if value is None else round(min(100, max(0, 100 * value / scale)), 2)

    return [
        {
            "bar": bar,
            "x": percent(bar.start),
            "width": percent(bar.end - bar.start),
            "low": percent(bar.low),
            "high": percent(bar.high),
        }
        for bar in chart.bars
    ]
