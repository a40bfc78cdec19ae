"""TensorFlow, by a session's software trace.

Unlike the profiler, that needs no privileges. For GPU ops it times the launch, not the kernel.
"""

import collections
import os
import re
import statistics
from typing import Any, Dict, List, Tuple

import tensorflow as tf

from ..converters.serving import in_a_session
from ..graph import facts_of_loaded
from ..runtimes.base import Arrays
from ..structure import Node, Structure, is_suppression
from . import TRACED_CALLS, WARM_UP_CALLS, Cost, trace_of

_BOOKKEEPING = {
    "NoOp", "Const", "Identity", "IdentityN", "ReadVariableOp", "VarHandleOp", "VariableV2", "_Arg",
    "_Retval",
}  # fmt: skip
# These last as long as what they wait for or call, which is traced too.
_WAITING = re.compile("_(Host)?(Send|Recv)|(Stateful)?PartitionedCall|(Stateless)?(While|If|Case)$")
_CALLS = re.compile(r"(Stateful)?PartitionedCall(_\d+)?/")


def graph_facts(model: Any, request: Dict[str, Any]) -> Dict[str, Any]:
    return facts_of_loaded(model, request["path"])


def trace(model: Any, feed: Arrays, request: Dict[str, Any], scratch: str) -> Dict[str, Any]:
    if request["runtime"] == "tf_keras":
        model, names = in_a_session(model, request["settings"], os.path.join(scratch, "traced"))
        feed = {names["inputs"][name]: array for name, array in feed.items()}
    for _ in range(WARM_UP_CALLS):
        model(feed)
    parts = _parts(_run(model, feed, output_partition_graphs=True).partition_graphs)
    times: Dict[Tuple[str, str, str], List[float]] = collections.defaultdict(
        lambda: [0.0] * TRACED_CALLS
    )
    for call in range(TRACED_CALLS):
        metadata = _run(model, feed, trace_level=tf.compat.v1.RunOptions.SOFTWARE_TRACE)
        for device in metadata.step_stats.dev_stats:
            kind = "gpu" if "GPU" in device.device.upper() else "cpu"
            for node in device.node_stats:
                op = re.search(r" = (\w+)\(", node.timeline_label)
                if op and op.group(1) not in _BOOKKEEPING and not _WAITING.match(op.group(1)):
                    times[node.node_name, op.group(1), kind][call] += node.all_end_rel_micros / 1000
    costs = [
        Cost(
            _CALLS.sub("", name),
            op,
            kind,
            statistics.median(ms),
            "post" if is_suppression(op) else parts.get(name),
        )
        for (name, op, kind), ms in times.items()
    ]
    return trace_of(costs, bool(parts))


def _run(model: Any, feed: Arrays, **options: Any) -> Any:
    metadata = tf.compat.v1.RunMetadata()
    model(feed, options=tf.compat.v1.RunOptions(**options), run_metadata=metadata)
    return metadata


def _parts(partitions: Any) -> Dict[str, str]:
    """Of the graphs that really run, one for each device, since optimising renames nodes."""
    nodes = [node for partition in partitions for node in partition.node]
    senders = {node.attr["tensor_name"].s: node.name for node in nodes if node.op.endswith("Send")}
    graph = {}
    for node in nodes:
        sources = [each.split(":")[0] for each in node.input if each[0] != "^"]
        if node.op.endswith("Recv") and node.attr["tensor_name"].s in senders:
            sources.append(senders[node.attr["tensor_name"].s])
        graph[node.name] = Node(node.op, sources)
    return Structure(graph, (node.name for node in nodes if node.op == "_Arg")).parts()
