"""A model as pre-processing, network and post-processing."""

from typing import Dict, List, Optional

from jetbench.record import Record, quantity
from jetbench.record.parts import PART_NAMES, gain_of_splitting
from jetbench.record.types.model import Graph
from jetbench.report.blocks import Block, Heading, Table, Text


def parts_blocks(
    record: Record, graph: Optional[Graph], parts_ms: Optional[Dict[str, float]] = None
) -> List[Block]:
    if not graph or "parts" not in graph:
        return []
    parts, total_ms = graph["parts"], sum((parts_ms or {}).values())
    rows = [[name, str(parts["ops"][part])] for part, name in PART_NAMES.items()]
    if parts_ms and total_ms:
        for row, part in zip(rows, PART_NAMES):
            row += [quantity("_ms", parts_ms[part]), f"{parts_ms[part] / total_ms:.0%}"]
    table = Table(["", "ops", "time a call", "share"][: len(rows[0])], rows)
    is_said = any(finding.id == "nms-postprocessing" for finding in record.findings)
    return [
        Heading("Parts"),
        table,
        *([] if is_said else [Text(gain_of_splitting(graph, parts_ms))]),
    ]
