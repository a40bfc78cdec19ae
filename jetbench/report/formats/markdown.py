"""Blocks as Markdown, in which names and log lines stay text."""

import re
from typing import Iterable, List, Sequence

from jetbench.report.blocks import Block, Heading, Table, Text
from jetbench.report.text import one_line, prose_and_code

# An underscore between two letters or digits is plain already, as in most node names.
_MARKUP = re.compile(r"[\\`*\[\]<>|&~$@#]|(?<![^\W_])_|_(?![^\W_])|^[-+=]|(?<=\d)[.)](?= )")


def render_markdown(title: str, blocks: Iterable[Block]) -> str:
    parts = [f"# {_escaped(title)}"]
    for block in blocks:
        if isinstance(block, Heading):
            parts.append(f"## {_escaped(block.text)}")
        elif isinstance(block, Text):
            parts += _text(block.text)
        elif isinstance(block, Table):
            parts.append(_table(block))
        else:
            parts.append(f"### {block.severity}: {_escaped(block.title)} (`{block.id}`)")
            parts += [*_text(block.evidence), "**Fix**", *_text(block.fix)]
    return "\n\n".join(parts) + "\n"


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", one_line(text).strip())


def _text(text: str) -> List[str]:
    parts = []
    for is_code, lines in prose_and_code(text):
        if is_code:
            code = "\n".join(lines)
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
            parts.append(f"{fence}\n{code}\n{fence}")
        else:
            parts += map(_escaped, lines)
    return parts


def _table(table: Table) -> str:
    def line(cells: Sequence[str]) -> str:
        return "| " + " | ".join(map(_escaped, cells)) + " |"

    header = table.header or [""] * len(table.rows[0])
    return "\n".join([line(header), "|" + "---|" * len(header), *map(line, table.rows)])
