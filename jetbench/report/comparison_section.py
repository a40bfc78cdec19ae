from typing import List

from jetbench.record import Record
from jetbench.report.blocks import Block


def comparison_blocks(record: Record) -> List[Block]:
    return []
