"""Words a nearest-neighbour Resize so that TensorRT's parsers take it. The result is the same."""

from typing import Any, Dict, List

from onnx import helper

from .onnx_uses import attribute_of

# Both take the pixel at floor((x + 0.5) / scale). tf2onnx writes the first, which no parser takes.
_CENTRED = {(b"tf_half_pixel_for_nn", b"floor"), (b"half_pixel", b"round_prefer_ceil")}
_NAMES = ("coordinate_transformation_mode", "nearest_mode")


def reword_nearest_resizes(graph: Any) -> None:
    """Its shapes must have been inferred."""
    shapes: Dict[str, List[int]] = {
        each.name: [size.dim_value for size in each.type.tensor_type.shape.dim]
        for each in [*graph.input, *graph.value_info, *graph.output]
    }
    for node in graph.node:
        if node.op_type != "Resize" or attribute_of(node, "mode", b"nearest") != b"nearest":
            continue
        if (
            attribute_of(node, _NAMES[0], b"half_pixel"),
            attribute_of(node, _NAMES[1], b""),
        ) not in _CENTRED:
            continue
        before, after = shapes.get(node.input[0], [0]), shapes.get(node.output[0], [0])
        # At a whole scale the half pixel changes nothing, and TensorRT 7 has only this way.
        is_whole = all(old and new and new % old == 0 for old, new in zip(before, after))
        way = (
            ("asymmetric", "floor")
            if before and after and is_whole
            else ("half_pixel", "round_prefer_ceil")
        )
        for each in [each for each in node.attribute if each.name in _NAMES]:
            node.attribute.remove(each)
        node.attribute.extend(map(helper.make_attribute, _NAMES, way))
