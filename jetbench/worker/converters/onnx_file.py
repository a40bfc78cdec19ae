"""ONNX, through tf2onnx."""

import contextlib
import os
from typing import Any, Dict

import onnx
import tf2onnx

from ..runtimes.tf_frozen import read_graph, tensor_name
from .onnx_padding import fold_padding

_NEWEST_OPSET = 13  # A later one would gain nothing, and JetPack 4's runtimes lack it.


def convert(request: Dict[str, Any]) -> Dict[str, Any]:
    """In the first of the `opsets` that has all its ops."""
    *preferred, last = [opset for opset in request["opsets"] if opset <= _NEWEST_OPSET]
    for opset in preferred:
        with contextlib.suppress(Exception):
            return _converted(request, opset)
    return _converted(request, last)


def _converted(request: Dict[str, Any], opset: int) -> Dict[str, Any]:
    source = request["source"]
    path = os.path.join(request["folder"], "model.onnx")
    inputs, outputs = (
        {name: tensor_name(inner) for name, inner in source[side].items()}
        for side in ("inputs", "outputs")
    )
    model, _ = tf2onnx.convert.from_graph_def(
        read_graph(source["path"]),
        input_names=list(inputs.values()),
        output_names=list(outputs.values()),
        shape_override={inner: request["shapes"][name] for name, inner in inputs.items()},
        opset=opset,
    )
    # tf2onnx leaves an op that it cannot convert as it is, and only logs that.
    known = {schema.name for schema in onnx.defs.get_all_schemas()}
    unknown = sorted({node.op_type for node in model.graph.node} - known)
    if unknown:
        raise ValueError(f"tf2onnx has no conversion for {', '.join(unknown)}.")
    fold_padding(model.graph)
    onnx.save(model, path)
    return {"path": path, "inputs": inputs, "outputs": outputs, "settings": {}}
