"""Reads TensorFlow 1's loops and conditions, which are spelt out in Switch and Merge nodes."""

import collections
from typing import Any, Dict, List, NamedTuple, Tuple

from ..structure import node_name


class Variable(NamedTuple):
    """The nodes that carry one value around a loop."""

    first: str  # A reference to its value before the loop,
    next: str  # and to that after a round.
    merge: str


class Loop(NamedTuple):
    variables: List[Variable]
    condition: str
    entries: List[Any]  # All its Enter nodes.


class ControlFlow:
    def __init__(self, nodes: Dict[str, Any]) -> None:
        self._nodes = nodes
        self._frames: Dict[bytes, List[Any]] = collections.defaultdict(list)
        self._merges: Dict[bytes, List[Any]] = collections.defaultdict(list)
        for node in nodes.values():
            if node.op == "Enter":
                self._frames[node.attr["frame_name"].s].append(node)
            elif node.op == "Merge" and self._source(node, 1).op == "NextIteration":
                self._merges[self._source(node).attr["frame_name"].s].append(node)

    def loop_of(self, exit_node: Any) -> Tuple[Loop, str]:
        """And the Merge node whose last value the Exit node gives."""
        switch = self._source(exit_node)
        merge = self._source(switch)
        frame = self._source(merge).attr["frame_name"].s
        variables = [
            Variable(self._source(each).input[0], self._source(each, 1).input[0], each.name)
            for each in self._merges[frame]
        ]
        return Loop(variables, self._source(switch, 1).input[0], self._frames[frame]), merge.name

    def branches_of(self, merge: Any) -> Tuple[str, str, str]:
        """References to the condition, and to the values if it is true and if it is false."""
        first, second = merge.input[:2]
        reference, node = first, self._nodes[node_name(first)]
        while node.op != "Switch":  # Every path back through a branch leads to its Switch.
            if node.op == "Merge":
                reference = self.branches_of(node)[0]
            else:
                is_exit = node.op == "Exit"
                reference = self.loop_of(node)[0].variables[0].first if is_exit else node.input[0]
            node = self._nodes[node_name(reference)]
        return (node.input[1], *((first, second) if reference.endswith(":1") else (second, first)))

    def _source(self, node: Any, index: int = 0) -> Any:
        return self._nodes[node_name(node.input[index])]
