"""Cuts parts down to a size, and says what was cut."""

import collections
from typing import Counter, List, Sequence

from jetbench.record import Finding
from jetbench.report.blocks import Heading, Table, Text
from jetbench.report.html.parts import Bars, Note, Panel, Part, Plot

MOST_ROOM = 256
_CHARACTERS_PER_ROOM = 40
_MOST_COLUMNS = 32


def thinned(parts: Sequence[Part], room: int) -> List[Part]:
    """At most `room` rows to a table and parts of a kind, and text in proportion."""
    kept: List[Part] = []
    seen: Counter[type] = collections.Counter()
    for part in parts:
        seen[type(part)] += 1
        if seen[type(part)] <= room:
            kept += _thinned(part, room)
    excess = sum(count - room for count in seen.values() if count > room)
    return kept + _left_out(excess, "later charts, tables and other parts")


def _thinned(part: Part, room: int) -> List[Part]:
    def cut(text: str) -> str:
        return _cut(text, room)

    if isinstance(part, (Heading, Text, Note)):
        return [type(part)(cut(part.text))]
    if isinstance(part, Finding):
        texts = ("id", "title", "evidence", "fix")
        return [part._replace(**{name: cut(getattr(part, name)) for name in texts})]  # type: ignore[arg-type]
    if isinstance(part, Table):
        header, *rows = (
            [cut(cell) for cell in row[:_MOST_COLUMNS]] for row in [part.header, *part.rows[:room]]
        )
        return [Table(header, rows), *_left_out(len(part.rows) - room, "rows")]
    bars = sum(max(0, len(each.bars) - room) for each in part.panels if isinstance(each, Bars))
    panels = [_panel(each, room) for each in part.panels]
    return [part._replace(panels=panels, caption=cut(part.caption)), *_left_out(bars, "bars")]


def _panel(panel: Panel, room: int) -> Panel:
    """A plot's points are bounded by the chart that makes it, which knows how to merge them."""
    if isinstance(panel, Plot):
        return panel._replace(title=_cut(panel.title, room))
    bars = [bar._replace(label=_cut(bar.label, room)) for bar in panel.bars[:room]]
    return type(panel)(_cut(panel.title, room), bars)


def _cut(text: str, room: int) -> str:
    most = room * _CHARACTERS_PER_ROOM
    return text if len(text) <= most else f"{text[:most]} [{len(text) - most:,} characters cut]"


def _left_out(count: int, what: str) -> List[Part]:
    text = f"Left out to keep the page small: {count:,} {what}. The saved record has them."
    return [Note(text)] if count > 0 else []
