"""Blocks as text in 80 columns. Code is never wrapped, so that it can be pasted."""

import re
import textwrap
from typing import Iterable, List, Sequence

from jetbench.record import Finding
from jetbench.report.blocks import Block, Heading, Table, Text
from jetbench.report.text import one_line, printable, prose_and_code

_WIDTH = 80
_NARROWEST_LAST_COLUMN = 24
_BEFORE_A_UNIT = re.compile(r"(?<=\d) (?=(s|ms|MiB|MHz|mW|mJ|C)\b)")  # Never a line break.
_FIGURE = re.compile(r"|-|[\d.]+ ?[a-zA-Z/%]{0,3}|([\d.]+x? \()?[\d.]+ to [\d.]+\)?")
_SHORTEST_NAME = 8
_BOLD = "1"
_SEVERITY_STYLES = {"error": "1;31", "warning": "1;33", "info": "1;36", "harmless": "1;32"}


def render_terminal(blocks: Iterable[Block], colour: bool = False) -> str:
    def styled(text: str, style: str) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if colour else text

    lines: List[str] = []
    for block in blocks:
        if isinstance(block, Heading):
            lines.append(styled(one_line(block.text), _BOLD))
            continue
        if isinstance(block, Text):
            lines += _text(block.text, "")
        elif isinstance(block, Table):
            lines += _table(block)
        else:
            label = styled(block.severity.upper(), _SEVERITY_STYLES[block.severity])
            lines += [f"{label} {block.id}", *_finding_body(block)]
        lines.append("")
    return "\n".join(lines)


def line_count(blocks: Iterable[Block]) -> int:
    """With the blank line after the last."""
    return len(render_terminal(blocks).split("\n"))


def fitted(table: Table) -> Table:
    """With its longest names cut in the middle, so that each row is one line."""
    rows = [list(map(one_line, row)) for row in [table.header, *table.rows]]
    widths = [max(map(len, column)) for column in zip(*filter(None, rows))]
    names = [
        n for n, cells in enumerate(zip(*table.rows)) if not all(map(_FIGURE.fullmatch, cells))
    ]
    while sum(widths) + 2 * len(widths) > _WIDTH:
        long_ones = [n for n in names if widths[n] > _SHORTEST_NAME] or range(len(widths))
        widths[max(long_ones, key=widths.__getitem__)] -= 1
    header, *cut = ([_cut(cell, width) for cell, width in zip(row, widths)] for row in rows)
    return Table(header, cut)


def _cut(cell: str, width: int) -> str:
    """Names tend to differ at their ends."""
    tail = (width - 2) // 3
    return cell if len(cell) <= width else f"{cell[: width - 2 - tail]}..{cell[len(cell) - tail :]}"


def _finding_body(finding: Finding) -> List[str]:
    fix = f"Fix:\n{finding.fix}" if finding.fix.startswith(" ") else f"Fix: {finding.fix}"
    return _text(f"{finding.title.rstrip('.')}.\n{finding.evidence}\n{fix}", "  ")


def _wrapped(text: str, first_indent: str, indent: str) -> List[str]:
    lines = textwrap.wrap(
        _BEFORE_A_UNIT.sub("\0", text),
        _WIDTH,
        initial_indent=first_indent,
        subsequent_indent=indent,
        break_long_words=False,
        break_on_hyphens=False,
    )
    return [line.replace("\0", " ") for line in lines] or [first_indent.rstrip()]


def _text(text: str, indent: str) -> List[str]:
    lines = []
    for is_code, run in prose_and_code(text):
        for line in run:
            lines += [f"{indent}    {line}"] if is_code else _wrapped(line, indent, indent)
    return lines


def _table(table: Table) -> List[str]:
    rows: List[Sequence[str]] = [table.header] if table.header else []
    rows += table.rows
    leading = [[one_line(cell) for cell in row[:-1]] for row in rows]
    widths = [max(map(len, column)) for column in zip(*leading)]
    lines = []
    for cells, row in zip(leading, rows):
        start = "  " + "".join(cell.ljust(width + 2) for cell, width in zip(cells, widths))
        last = " ".join(printable(row[-1]).split())
        if _WIDTH - len(start) >= min(_NARROWEST_LAST_COLUMN, len(last)):
            lines += _wrapped(last, start, " " * len(start))
        else:
            lines += [start.rstrip(), *_wrapped(last, "      ", "      ")]
    return lines
