"""What a detector does around its network."""

from jetbench.causes import finding
from jetbench.record import Holds, Record, headline
from jetbench.record.parts import gain_of_splitting
from jetbench.rules.model.graph import graph_of
from jetbench.rules.registry import Outcome, rule

_PER_CLASS_NODES = 10  # A combined suppression is one node; one for each class gives 80 on COCO.
_COSTLY_SHARE = 0.4


@rule("nms-postprocessing", Holds.CALLS | Holds.INSPECTION)
def postprocessing_is_light(record: Record) -> Outcome:
    """A detector's work around its network neither outweighs it nor keeps it from a runtime."""
    result, graph = headline(record), graph_of(record)
    suppressions = sum(n for op, n in graph.get("ops", {}).items() if "MaxSuppression" in op)
    parts = graph.get("parts")
    suppressions = parts["suppressions"] if parts else suppressions
    if not (suppressions or (parts and parts["is_wrapped"])):
        return None
    trace = result.details.get("trace") if result else None
    parts_ms = trace.get("parts_ms") if trace else None
    gain = f" {gain_of_splitting(graph, parts_ms)}" if parts else ""
    if trace:
        total_ms = sum(parts_ms.values() if parts_ms else (op["ms"] for op in trace["ops"]))
        share = trace["postprocessing_ms"] / (total_ms or 1)
        evidence = f"Post-processing took {share:.0%} of the time that ops took."
        return (
            finding("nms-postprocessing", evidence + gain) if share >= _COSTLY_SHARE else evidence
        )
    counts = {"NonMaxSuppression node": suppressions, "loop": parts["loops"] if parts else 0}
    listed = [f"{count} {noun}{'s' * (count > 1)}" for noun, count in counts.items() if count]
    evidence = f"The graph has {' and '.join(listed) or 'work'} outside any network.{gain}"
    if suppressions >= _PER_CLASS_NODES or (suppressions and counts["loop"]):
        return finding("nms-postprocessing", evidence)
    return finding("nms-postprocessing", evidence, severity="info") if parts else None
