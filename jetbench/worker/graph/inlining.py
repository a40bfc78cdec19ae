"""A GraphDef as structure.py takes it, with the body of each call, loop and condition in place."""

from typing import Any, Dict, Iterable, List, Tuple

from ..structure import Node, node_name, reached
from .reach import called_by

_INPUTS = ("Placeholder", "_Arg")
_RESOURCE = 20  # In TensorFlow's DataType.


def inlined(graph_def: Any, outputs: Iterable[str]) -> Tuple[Dict[str, Node], List[str]]:
    """The nodes that the outputs need, and the inputs among them."""
    library = {function.signature.name: function for function in graph_def.library.function}
    graph: Dict[str, Node] = {}

    def add(nodes: Any, prefix: str) -> None:
        for node in nodes:
            sources = [prefix + node_name(each) for each in node.input if each[0] != "^"]
            results = []
            for function in filter(None, map(library.get, called_by(node))):
                inner = f"{prefix}{node.name}/{function.signature.name}/"
                arguments = [each.name for each in function.signature.input_arg]
                # A condition's own input comes before those of its branches.
                for argument, source in zip(reversed(arguments), reversed(sources)):
                    graph[inner + argument] = Node("Identity", [source])
                add(function.node_def, inner)
                results += [inner + node_name(each) for each in function.ret.values()]
            is_call = node.op in library or node.op.endswith("PartitionedCall")
            graph[prefix + node.name] = (
                Node("Identity", results) if is_call else Node(node.op, sources + results)
            )

    add(graph_def.node, "")
    ends = [name for name in map(node_name, outputs) if name in graph]
    needed = reached(ends, lambda name: filter(graph.__contains__, graph[name].sources))
    inputs = [node.name for node in graph_def.node if node.name in needed and _is_input(node)]
    return {name: graph[name] for name in graph if name in needed}, inputs


def _is_input(node: Any) -> bool:
    """A function's variables come to it through placeholders too."""
    return (
        node.op in _INPUTS and node.attr["dtype" if "dtype" in node.attr else "T"].type != _RESOURCE
    )
