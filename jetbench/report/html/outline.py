"""The order of a record on the page: the answer, the findings, then the evidence and charts."""

from typing import List, Sequence

from jetbench.record import Finding, Record
from jetbench.report.blocks import Block, Heading, Table
from jetbench.report.document import document
from jetbench.report.html.charts import TOPICS, Topic
from jetbench.report.html.parts import ODD_DETAILS, Bars, Figure, Note, Part
from jetbench.report.sections.checks import machine_blocks, unchecked_blocks


def outline(record: Record) -> List[Part]:
    """What comes before the first heading is the answer."""
    blocks = [block for block in document(record) if not isinstance(block, Finding)]
    answer_end = [*_headings(blocks), len(blocks)][0]
    findings: List[Part] = [Heading("Findings"), *record.findings] if record.findings else []
    before = {answer_end: findings}
    for topic in TOPICS:
        figures = _figures(topic, record)
        if figures:
            section = topic.section(record)
            start = _position(section or machine_blocks(record) or unchecked_blocks(record), blocks)
            # After the section's first tables, where its others would bury the charts.
            end = [*_headings(section)[1:], len(section)][0]
            joins_it = len(_headings(section)) == 1
            heading: List[Part] = [] if joins_it else [Heading(topic.heading)]
            before.setdefault(max(start + end, answer_end), []).extend(heading + figures)
    parts: List[Part] = []
    for place in range(len(blocks) + 1):
        parts += [*before.get(place, []), *blocks[place : place + 1]]
    return _without_repeats(parts)


def _headings(blocks: Sequence[Block]) -> List[int]:
    return [place for place, block in enumerate(blocks) if isinstance(block, Heading)]


def _position(section: List[Block], blocks: Sequence[Block]) -> int:
    """Where the section starts; for an empty one, the end."""
    starts = (n for n in range(len(blocks)) if section and blocks[n : n + len(section)] == section)
    return next(starts, len(blocks))


def _figures(topic: Topic, record: Record) -> List[Part]:
    figures: List[Part] = []
    for chart in topic.charts:
        try:
            figures += chart(record)
        except ODD_DETAILS as error:  # One odd detail must not cost the whole page.
            figures.append(Note(f"A chart is missing, since the record is odd here: {error!r}."))
    return figures


def _without_repeats(parts: Sequence[Part]) -> List[Part]:
    """Tables lose the rows that a bar says in full."""
    said = {
        (bar.label, bar.figure, bar.interval)
        for figure in parts
        if isinstance(figure, Figure)
        for panel in figure.panels
        if isinstance(panel, Bars)
        for bar in panel.bars
    }
    kept: List[Part] = []
    for part in parts:
        if isinstance(part, Table):
            rows = [row for row in part.rows if tuple(row) not in said]
            kept += [Table(part.header, rows)] if rows else []
        else:
            kept.append(part)
    return kept
