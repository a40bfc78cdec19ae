"""A module for each runtime, with `graph_facts(model, request)` and `trace(model, feed, ...)`."""

import collections
from typing import Any, Dict, Iterable, List, NamedTuple, Optional

from ..structure import PARTS, Node, summary

WARM_UP_CALLS = 3
TRACED_CALLS = 5
_LISTED_NODES = 10


class Cost(NamedTuple):
    """Of one node, in a call."""

    node: str
    op: str
    device: str
    ms: float
    part: Optional[str]


def plain_facts(name: str, graph: Dict[Any, Node], inputs: Iterable[Any]) -> Dict[str, Any]:
    """For a format whose ops are not TensorFlow's."""
    inputs = set(inputs)
    ops = collections.Counter(node.op for key, node in graph.items() if key not in inputs)
    parts = summary(graph, inputs)
    return {"format": name, "ops": ops, **({"parts": parts} if parts else {})}


def trace_of(costs: List[Cost], has_parts: bool) -> Dict[str, Any]:
    """The record's `Trace`."""
    ops: Dict[Any, Dict[str, Any]] = {}
    for _, op, device, ms, _ in costs:
        total = ops.setdefault((op, device), {"op": op, "device": device, "count": 0, "ms": 0.0})
        total.update(count=total["count"] + 1, ms=total["ms"] + ms)
    nodes = sorted(costs, key=lambda cost: -cost.ms)[:_LISTED_NODES]
    parts_ms = {part: sum(cost.ms for cost in costs if cost.part == part) for part in PARTS}
    return {
        "ops": sorted(ops.values(), key=lambda total: -total["ms"]),
        "nodes": [dict(zip(("node", "op", "device", "ms"), cost)) for cost in nodes],
        "postprocessing_ms": parts_ms["post"],
        **({"parts_ms": parts_ms} if has_parts else {}),
    }
