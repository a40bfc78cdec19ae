"""Moves a Pad into the convolution after it. Apart, it costs a copy and two changes of layout."""

import collections
from typing import Any, Dict, List

from onnx import helper, numpy_helper

from .onnx_uses import attribute_of


def fold_padding(graph: Any) -> None:
    """A graph with loops is left alone, since their bodies may read any of its values."""
    if any(attribute.HasField("g") for node in graph.node for attribute in node.attribute):
        return
    constants = {each.name: each for each in graph.initializer}
    users: Dict[str, List[Any]] = collections.defaultdict(list)
    for node in graph.node:
        for name in node.input:
            users[name].append(node)
    ends = {each.name for each in graph.output}
    for pad in [node for node in graph.node if node.op_type == "Pad"]:
        result = pad.output[0]
        is_plain = len(pad.input) == 2 and attribute_of(pad, "mode", b"constant") == b"constant"
        if not (is_plain and pad.input[1] in constants and result not in ends):
            continue
        sizes = numpy_helper.to_array(constants[pad.input[1]]).reshape(2, -1)
        if not sizes[:, :2].any() and all(_can_pad(each, result) for each in users[result]):
            for convolution in users[result]:
                _add_padding(convolution, sizes[:, 2:].ravel())
                convolution.input[0] = pad.input[0]
            graph.node.remove(pad)
    read = {name for node in graph.node for name in node.input} | ends
    for name in set(constants) - read:  # ONNX Runtime would warn of each.
        graph.initializer.remove(constants[name])


def _can_pad(node: Any, value: str) -> bool:
    is_explicit = attribute_of(node, "auto_pad", b"NOTSET") in (b"NOTSET", b"VALID")
    return node.op_type == "Conv" and value not in node.input[1:] and is_explicit


def _add_padding(convolution: Any, sizes: Any) -> None:
    total = (sizes + attribute_of(convolution, "pads", 0)).tolist()
    for each in [each for each in convolution.attribute if each.name in ("pads", "auto_pad")]:
        convolution.attribute.remove(each)
    convolution.attribute.append(helper.make_attribute("pads", total))
