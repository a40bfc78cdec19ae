"""A GraphDef with its weights as constants and its functions inlined, which loads in one step."""

import os
from pathlib import Path
from typing import Any, Dict, Iterable

import tensorflow as tf
from tensorflow.python.framework.convert_to_constants import (
    convert_variables_to_constants_v2_as_graph,
)
from tensorflow.python.grappler import tf_optimizer

from ..graph.reach import reachable_nodes
from ..runtimes.tf_base import graph_and_ends

_STATEFUL = ("Assign", "ResourceScatter", "LookupTable")
# Only passes whose result suits any device and any converter; fusing is left to the loader.
_PASSES = ["function", "constfold", "arithmetic", "dependency", "constfold", "pruning"]


def convert(request: Dict[str, Any]) -> Dict[str, Any]:
    source = request["source"]
    loaded = tf.saved_model.load(source["path"])
    signature = loaded.signatures["serving_default"]
    require_no_state(*graph_and_ends(signature))
    frozen, graph_def = convert_variables_to_constants_v2_as_graph(
        signature, lower_control_flow=False, aggressive_inlining=True
    )
    # Freezing loses the outputs' names, and keeps them in the order of those names.
    fetches = dict(zip(sorted(signature.structured_outputs), frozen.outputs))
    outputs = {name: fetches[inner].name for name, inner in source["outputs"].items()}
    inputs = {name: f"{inner}:0" for name, inner in source["inputs"].items()}
    path = os.path.join(request["folder"], "model.pb")
    kept = [*inputs.values(), *outputs.values()]
    Path(path).write_bytes(_optimised(graph_def, kept).SerializeToString())
    settings = {"inputs": list(inputs.values()), "outputs": list(outputs.values())}
    return {"path": path, "inputs": inputs, "outputs": outputs, "settings": settings}


def require_no_state(graph_def: Any, outputs: Iterable[str]) -> None:
    for reached in reachable_nodes(graph_def, outputs):
        if reached.node.op.startswith(_STATEFUL):
            raise ValueError(f"{reached.name} ({reached.node.op}) has state that cannot be frozen.")


def _optimised(graph_def: Any, kept: Any) -> Any:
    meta_graph = tf.compat.v1.MetaGraphDef(graph_def=graph_def)
    meta_graph.collection_def["train_op"].node_list.value.extend(kept)
    config = tf.compat.v1.ConfigProto()
    config.graph_options.rewrite_options.optimizers.extend(_PASSES)
    config.graph_options.rewrite_options.min_graph_nodes = -1
    optimised = tf_optimizer.OptimizeGraph(config, meta_graph)
    for node in optimised.node:
        node.attr.pop("_output_shapes", None)  # Much of the graph's text, and inferred anyway.
        if node.op == "Const":
            _store_as_bytes(node.attr["value"].tensor)
    return optimised


def _store_as_bytes(tensor: Any) -> None:
    """Folding leaves weights as lists of numbers, which protobuf would parse one by one."""
    if len(tensor.float_val) > 1:
        tensor.CopyFrom(tf.make_tensor_proto(tf.make_ndarray(tensor)))
