"""From an offset in a function's bytecode to its line. CPython has had three tables for that."""

from typing import Iterator, List, Tuple

Starts = List[Tuple[int, int]]  # An offset, and the line from there on.

_NO_LINE_3_10 = -128
_NO_COLUMNS, _LONG_FORM = 13, 14
_ONE_LINE_FORMS = range(10, 13)


def line_starts(table: bytes, first_line: int, minor_version: int) -> Starts:
    """Code without a line of its own keeps the one before."""
    steps = _located(table) if minor_version >= 11 else _pairs(table)
    starts, offset, line = [(0, first_line)], 0, first_line
    for length, lines in steps:
        line += 0 if minor_version == 10 and lines == _NO_LINE_3_10 else lines
        # Before 3.10 the change of line follows its bytes, and since then it comes first.
        starts.append((offset + length if minor_version < 10 else offset, line))
        offset += length
    return starts


def _pairs(table: bytes) -> Iterator[Tuple[int, int]]:
    return zip(table[::2], memoryview(table).cast("b")[1::2] if table else ())


def _located(table: bytes) -> Iterator[Tuple[int, int]]:
    """An entry's first byte, and no other, has its top bit set."""
    for index, first in enumerate(table):
        if first & 0x80:
            form, length = first >> 3 & 15, ((first & 7) + 1) * 2
            if form in (_NO_COLUMNS, _LONG_FORM):
                yield length, _signed(table[index + 1 : index + 7])
            else:
                yield length, form - _ONE_LINE_FORMS.start if form in _ONE_LINE_FORMS else 0


def _signed(groups: bytes) -> int:
    value = 0
    for place, group in enumerate(groups):
        value |= (group & 63) << 6 * place
        if not group & 64:
            break
    return -(value >> 1) if value & 1 else value >> 1
