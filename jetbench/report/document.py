"""The order of a report: the answer first, then the evidence."""

from typing import Callable, List, Sequence

from jetbench.record import Record
from jetbench.report.blocks import Block, Text
from jetbench.report.checks_section import machine_blocks, passed_blocks, tally, unchecked_blocks
from jetbench.report.log_section import log_blocks


def _answer_blocks(record: Record) -> List[Block]:
    return [Text(tally(record))] if record.command == "doctor" else []


def _finding_blocks(record: Record) -> List[Block]:
    return list(record.findings)


# Each gives no blocks for a record that has nothing of its kind.
_SECTIONS: Sequence[Callable[[Record], List[Block]]] = (
    _answer_blocks,
    _finding_blocks,
    log_blocks,
    machine_blocks,
    passed_blocks,
    unchecked_blocks,
)


def document(record: Record) -> List[Block]:
    return [block for section in _SECTIONS for block in section(record)]
