"""Walks protobuf's wire format by seeking, so that a huge model costs no memory."""

from typing import BinaryIO, Iterator, NamedTuple

VARINT, BYTES = 0, 2
_FIXED_SIZES = {1: 8, 5: 4}


class Malformed(Exception):
    """The bytes are no protobuf message."""


class Truncated(Malformed):
    """A field runs past the end."""


class Field(NamedTuple):
    number: int
    kind: int
    start: int
    end: int


def fields(file: BinaryIO, start: int, end: int) -> Iterator[Field]:
    position = start
    while position < end:
        file.seek(position)
        number, kind = divmod(_varint(file), 8)
        if number == 0 or kind not in (VARINT, BYTES, *_FIXED_SIZES):
            raise Malformed
        value = _FIXED_SIZES.get(kind) or _varint(file)
        content = file.tell()
        position = content + (0 if kind == VARINT else value)
        if position > end:
            raise Truncated
        yield Field(number, kind, content, position)


def children(file: BinaryIO, parent: Field, number: int) -> Iterator[Field]:
    return (field for field in fields(file, parent.start, parent.end) if field.number == number)


def text(file: BinaryIO, field: Field) -> str:
    file.seek(field.start)
    return file.read(field.end - field.start).decode(errors="replace")


def _varint(file: BinaryIO) -> int:
    value = 0
    for shift in range(0, 70, 7):
        byte = file.read(1)
        if not byte:
            raise Truncated
        value |= (byte[0] & 0x7F) << shift
        if byte[0] < 0x80:
            return value
    raise Malformed
