"""ONNX as TensorRT's parsers want it: fixed shapes, no byte inputs, and an opset that they know."""

import collections
import contextlib
import os
from typing import Any, Dict, List, Optional

import onnx
from onnx import TensorProto, helper, version_converter

from .onnx_fingerprint import fingerprint
from .onnx_nearest import reword_nearest_resizes
from .onnx_uses import type_name, uses_in

_MADE_FLOAT = (TensorProto.UINT8, TensorProto.INT8, TensorProto.UINT16, TensorProto.INT16)
# These only move their first input's values, whatever its type.
_MOVING = {
    "Identity", "Transpose", "Reshape", "Flatten", "Squeeze", "Unsqueeze", "Slice", "Split",
    "Gather", "Expand", "Tile",
}  # fmt: skip
_ENDING = {"Cast", "Shape", "Size"}


def convert(request: Dict[str, Any]) -> Dict[str, Any]:
    source = request["source"]
    model = _at_most(onnx.load(source["path"]), request["opsets"][-1])
    graph, settings = model.graph, {}
    weights = {each.name for each in graph.initializer}
    for listed in [each for each in graph.input if each.name in weights and model.ir_version > 3]:
        graph.input.remove(listed)
    inputs = {each.name: each for each in graph.input}
    for name, inner in source["inputs"].items():
        _fix_shape(inputs[inner], request["shapes"][name])
        if inputs[inner].type.tensor_type.elem_type in _MADE_FLOAT:
            _make_float(graph, inputs[inner])
            settings["casts_inputs"] = True
    del graph.value_info[:]
    for size in (size for each in graph.output for size in each.type.tensor_type.shape.dim):
        if size.dim_value < 1:
            size.Clear()
    model = onnx.shape_inference.infer_shapes(model, data_prop=True)
    reword_nearest_resizes(model.graph)
    with contextlib.suppress(ValueError):  # An older ONNX Runtime refuses a newer format.
        needed = max(4, helper.find_min_ir_version_for(model.opset_import))
        model.ir_version = min(model.ir_version, needed)
    path = os.path.join(request["folder"], "model.onnx")
    onnx.save(model, path)
    network = {
        "opset": _opset(model),
        "inputs": [_tensor(each) for each in model.graph.input if each.name not in weights],
        "outputs": list(map(_tensor, model.graph.output)),
        "ops": collections.Counter(uses_in(model.graph)),
    }
    facts = {"settings": settings, "network": network, "fingerprint": fingerprint(model)}
    return {**source, "path": path, **facts}


def _opset(model: Any) -> int:
    return int(max(each.version for each in model.opset_import if each.domain in ("", "ai.onnx")))


def _at_most(model: Any, opset: int) -> Any:
    """Many ops cannot be taken back. A parser does not refuse a newer opset as such."""
    if _opset(model) > opset:
        with contextlib.suppress(Exception):
            lowered = version_converter.convert_version(model, opset)
            onnx.checker.check_model(lowered)
            return lowered
    return model


def _fix_shape(value: Any, sizes: List[int]) -> None:
    shape = value.type.tensor_type.shape
    shape.Clear()
    for size in sizes:
        shape.dim.add(dim_value=size)


def _make_float(graph: Any, value: Any) -> None:
    """Any op that needs the bytes gets them from a cast, which is then listed among the uses."""
    original, value.type.tensor_type.elem_type = value.type.tensor_type.elem_type, TensorProto.FLOAT
    ends = {each.name for each in graph.output}
    floats = {value.name}
    nodes: List[Any] = []
    for node in graph.node:
        if node.op_type in _MOVING and node.input[0] in floats and ends.isdisjoint(node.output):
            floats.update(node.output)
        elif node.op_type not in _ENDING:
            for place, name in [each for each in enumerate(node.input) if each[1] in floats]:
                node.input[place] = f"{name} as bytes {len(nodes)}"
                nodes.append(helper.make_node("Cast", [name], [node.input[place]], to=original))
        nodes.append(node)
    del graph.node[:]
    graph.node.extend(nodes)


def _tensor(value: Any) -> Dict[str, Any]:
    tensor = value.type.tensor_type
    sizes: List[Optional[int]] = [size.dim_value or None for size in tensor.shape.dim]
    shape = sizes if tensor.HasField("shape") else None
    return {"name": value.name, "dtype": type_name(tensor.elem_type), "shape": shape}
