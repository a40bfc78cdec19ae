"""Walks back from a graph's outputs, into the functions and control flow on the way."""

from typing import Any, Iterable, Iterator, List, NamedTuple

from ..structure import in_order, node_name


class Reached(NamedTuple):
    node: Any
    name: str  # With the names of the calls that lead to it.
    compiled: bool  # Inside a function that XLA must compile.
    has_twin: bool  # Inside a function that has another implementation for the GPU.


def reachable_nodes(graph_def: Any, outputs: Iterable[str]) -> Iterator[Reached]:
    """Each node once, even if its function is called from several places."""
    library = {function.signature.name: function for function in graph_def.library.function}
    waiting = [Reached(node, node.name, False, False) for node in _needed(graph_def.node, outputs)]
    for reached in waiting:  # It grows as functions are entered.
        yield reached
        for name in called_by(reached.node):
            function = library.pop(name, None)
            if function is None:
                continue
            compiled = reached.compiled or _must_compile(reached.node) or _must_compile(function)
            has_twin = reached.has_twin or "api_implements" in function.attr
            is_plain_call = reached.name.rstrip("_0123456789").endswith("PartitionedCall")
            prefix = reached.name.rpartition("/")[0] if is_plain_call else reached.name
            ends = [*function.ret.values(), *function.control_ret.values()]
            waiting += (
                Reached(node, _within(prefix, node.name), compiled, has_twin)
                for node in _needed(function.node_def, ends)
            )


def _within(prefix: str, name: str) -> str:
    """A loop's body may have its loop's name in its own already."""
    return name if name.startswith(f"{prefix}/") else f"{prefix}/{name}".lstrip("/")


def _needed(nodes: Any, ends: Iterable[str]) -> List[Any]:
    inputs = {node.name: node.input for node in nodes}
    needed = set(in_order(map(node_name, ends), lambda name: map(node_name, inputs.get(name, ()))))
    return [node for node in nodes if node.name in needed]


def called_by(node: Any) -> Iterator[str]:
    if node.op == "TRTEngineOp":  # Its function only runs if the engine fails.
        return
    yield node.op
    for value in node.attr.values():
        if value.HasField("func"):
            yield value.func.name
        yield from (function.name for function in value.list.func)


def _must_compile(node_or_function: Any) -> bool:
    attributes = node_or_function.attr
    return "_XlaMustCompile" in attributes and bool(attributes["_XlaMustCompile"].b)
