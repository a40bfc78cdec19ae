"""The parts of a report, free of any format. Their strings are plain text, never markup."""

from typing import NamedTuple, Sequence, Union

from jetbench.record import Finding


class Heading(NamedTuple):
    text: str


class Text(NamedTuple):
    """Prose, a paragraph a line. Lines indented by four spaces are code."""

    text: str


class Table(NamedTuple):
    header: Sequence[str]  # Empty for a list of names and values.
    rows: Sequence[Sequence[str]]


Block = Union[Heading, Text, Table, Finding]
