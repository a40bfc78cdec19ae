"""What an ONNX graph asks of a parser: each node's op, and how it is used where that matters."""

from typing import Any, Dict, Iterator, Optional

from onnx import TensorProto, helper, numpy_helper

_NUMPY_NAMES = {"float": "float32", "double": "float64"}
_TAKEN_BY_ALL = ("float32", "float64", "float16", "int32", "int64", "bool")


def type_name(element: int) -> str:
    name = str(TensorProto.DataType.Name(element)).lower()
    return _NUMPY_NAMES.get(name, name)


def attribute_of(node: Any, name: str, default: Any) -> Any:
    found = (helper.get_attribute_value(each) for each in node.attribute if each.name == name)
    return next(found, default)


def uses_in(graph: Any, outer: Optional[Dict[str, Any]] = None) -> Iterator[str]:
    """Such as "Conv" or "Resize (cubic)". runtimes/tensorrt_parsers.py knows these names."""
    constants = {**(outer or {}), **{each.name: each for each in graph.initializer}}
    for each in graph.input if outer is None else ():
        kind = type_name(each.type.tensor_type.elem_type)
        if kind not in _TAKEN_BY_ALL and each.name not in constants:
            yield f"Input ({kind})"
    for node in graph.node:
        if node.op_type == "Constant":
            constants[node.output[0]] = attribute_of(node, "value", None)
        how = _how(node, constants)
        yield f"{node.op_type} ({how})" if how else node.op_type
        for body in (each.g for each in node.attribute if each.HasField("g")):
            yield from uses_in(body, constants)


def _how(node: Any, constants: Dict[str, Any]) -> Optional[str]:
    op, mode = node.op_type, attribute_of(node, "mode", b"").decode()
    third = constants.get(node.input[2]) if len(node.input) > 2 else None
    is_third_zero = third is None or not op.endswith(("Pad", "Linear")) or _is_zero(third)
    if op == "Cast":
        kind = type_name(attribute_of(node, "to", TensorProto.FLOAT))
        return None if kind in _TAKEN_BY_ALL else f"to {kind}"
    if op == "Pad":
        is_zero = is_third_zero and not attribute_of(node, "value", 0)
        return None if mode in ("", "constant") and is_zero else "not with zeros"
    if op == "Resize":
        return _resizing(node, mode or "nearest")
    if op in ("QuantizeLinear", "DequantizeLinear"):
        is_signed = third is not None and third.data_type != TensorProto.UINT8
        return None if is_third_zero and is_signed else "not symmetric"
    if op == "Loop" and not node.input[0] and len(node.output) > len(node.input) - 2:
        return "results of unknown length"
    if op == "TopK" and len(node.input) > 1 and node.input[1] not in constants:
        return "k not constant"
    return "with indices" if op == "MaxPool" and len(node.output) > 1 else None


def _is_zero(constant: Any) -> bool:
    return not numpy_helper.to_array(constant).any()


def _resizing(node: Any, mode: str) -> Optional[str]:
    grid = attribute_of(node, "coordinate_transformation_mode", b"half_pixel").decode()
    is_floor = mode != "nearest" or attribute_of(node, "nearest_mode", b"") == b"floor"
    if grid.startswith("tf_"):
        return str(grid)
    if mode == "cubic":
        return mode
    return None if grid == "asymmetric" and is_floor else "centred"
