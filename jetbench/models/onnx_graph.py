"""The nodes of an ONNX file, read without a library and without its weights."""

import os
from typing import BinaryIO, Iterator, List

from jetbench.compat import Json
from jetbench.models.wire import BYTES, Field, Malformed, children, text

# Field numbers, from onnx.proto.
_GRAPH, _NODE = 7, 1
_INPUT, _OUTPUT, _NAME, _OP, _ATTRIBUTE, _BODY = 1, 2, 3, 4, 5, 6


def nodes_in(path: str) -> List[Json]:
    """Each with its `name`, `op`, `inputs`, `outputs` and `body`; none if the file is damaged."""
    with open(path, "rb") as file:
        try:
            whole = Field(0, BYTES, 0, os.path.getsize(path))
            return [node for graph in _parts(file, whole, _GRAPH) for node in _nodes(file, graph)]
        except (Malformed, RecursionError):  # The runtime says what is wrong with it.
            return []


def _parts(file: BinaryIO, parent: Field, number: int) -> List[Field]:
    return list(children(file, parent, number))


def _nodes(file: BinaryIO, graph: Field) -> Iterator[Json]:
    for node in _parts(file, graph, _NODE):
        inputs, outputs, name, op = (
            [text(file, field) for field in _parts(file, node, number)]
            for number in (_INPUT, _OUTPUT, _NAME, _OP)
        )
        bodies = [b for each in _parts(file, node, _ATTRIBUTE) for b in _parts(file, each, _BODY)]
        yield {
            "name": "".join(name),
            "op": "".join(op),
            "inputs": inputs,
            "outputs": outputs,
            "body": [inner for body in bodies for inner in _nodes(file, body)],
        }
