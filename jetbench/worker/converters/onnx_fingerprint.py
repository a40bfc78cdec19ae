"""Tells whether two ONNX graphs compute the same. tf2onnx names and orders its nodes by chance."""

import hashlib
from typing import Any, Dict

from onnx import numpy_helper


def fingerprint(model: Any) -> str:
    graph = model.graph
    values: Dict[str, str] = {each.name: _digest(each.SerializeToString()) for each in graph.input}
    for each in graph.initializer:
        array = numpy_helper.to_array(each)
        values[each.name] = _digest(str(array.dtype), array.shape, _digest(array.tobytes()))
    for node in graph.node:
        attributes = sorted(each.SerializeToString() for each in node.attribute)
        made = _digest(node.domain, node.op_type, attributes, [values.get(n) for n in node.input])
        values.update((name, _digest(made, port)) for port, name in enumerate(node.output))
    opsets = sorted((each.domain, each.version) for each in model.opset_import)
    has_bodies = any(each.HasField("g") for node in graph.node for each in node.attribute)
    # A loop's body can read any value by its name.
    whole = _digest(graph.SerializeToString()) if has_bodies else None
    return _digest(
        opsets, sorted((each.name, values.get(each.name)) for each in graph.output), whole
    )


def _digest(*parts: Any) -> str:
    is_bytes = len(parts) == 1 and isinstance(parts[0], bytes)
    return hashlib.sha256(parts[0] if is_bytes else repr(parts).encode()).hexdigest()
