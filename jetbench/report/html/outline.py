"""The order of a record on the page: the answer, the findings, then the evidence and charts."""

from typing import Dict, List, Sequence

from jetbench.record import Finding, Record
from jetbench.report.blocks import Block, Heading, Table
from jetbench.report.checks_section import machine_blocks, unchecked_blocks
from jetbench.report.document import document
from jetbench.report.html.charts import TOPICS, Topic
from jetbench.report.html.parts import ODD_DETAILS, Bars, Figure, Note, Part

_COST = "A cost is what the cause was measured to add to one start and 1000 calls."


def outline(record: Record) -> List[Part]:
    """What comes before the first heading is the answer."""
    blocks = [block for block in document(record) if not isinstance(block, Finding)]
    answer_end = next((n for n, b in enumerate(blocks) if isinstance(b, Heading)), len(blocks))
    kept: List[List[Part]] = [[block] for block in blocks]
    kept.append([])  # So that charts can follow the last block.
    before: Dict[int, List[Part]] = {answer_end: _findings(record.findings)}
    for topic in TOPICS:
        figures = _figures(topic, record)
        if not figures:
            continue
        section = topic.section(record)
        start = _position(section or machine_blocks(record) or unchecked_blocks(record), blocks)
        for place, block in enumerate(section, start):
            if isinstance(block, Table):
                kept[place] = _not_in_bars(block, figures)
        has_one_heading = sum(isinstance(block, Heading) for block in section) == 1
        heading: List[Part] = [] if has_one_heading else [Heading(topic.heading)]
        before.setdefault(max(start + len(section), answer_end), []).extend(heading + figures)
    return [part for place, parts in enumerate(kept) for part in before.get(place, []) + parts]


def _findings(findings: Sequence[Finding]) -> List[Part]:
    note = [Note(_COST)] if any(finding.cost_s for finding in findings) else []
    return [Heading("Findings"), *findings, *note] if findings else []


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


def _not_in_bars(table: Table, figures: Sequence[Part]) -> List[Part]:
    """The table without the rows that a bar says in full."""
    said = {
        (bar.label, bar.figure, bar.interval)
        for figure in figures
        if isinstance(figure, Figure)
        for panel in figure.panels
        if isinstance(panel, Bars)
        for bar in panel.bars
    }
    rows = [row for row in table.rows if tuple(row) not in said]
    return [Table(table.header, rows)] if rows else []
