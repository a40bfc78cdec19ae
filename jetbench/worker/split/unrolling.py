"""Runs a graph in thought, with a known batch size: calls are entered, and loops are unrolled.

What cannot be followed becomes a NotUnderstood value, which matters only if an output needs it.
"""

from typing import Any, Dict, Iterable, List, Sequence

import tensorflow as tf
from tensorflow.python.framework import op_def_registry

from ..structure import in_order, node_name
from .building import Builder
from .control_flow import ControlFlow
from .steps import Line, NotUnderstood, Value
from .tensor_lists import list_ops

Known = Dict[str, Any]  # By a node's name: its outputs, or why there are none.

_MOST_ROUNDS = 128
_UNCHANGED = {
    "Identity", "IdentityN", "ReadVariableOp", "StopGradient", "Snapshot", "EnsureShape",
    "PlaceholderWithDefault", "CheckNumerics", "Enter",
}  # fmt: skip


def unrolled(
    graph_def: Any, inputs: Dict[str, Any], outputs: Dict[str, str], variables: Dict[str, Any]
) -> Line:
    """`inputs` holds a tf.TensorSpec for each, named as its tensor; `variables`, their values."""
    builder = Builder()
    given = {name: builder.input(spec.dtype, spec.shape) for name, spec in inputs.items()}
    known: Known = {node_name(inputs[name].name): [value] for name, value in given.items()}
    known.update((name, [builder.constant(array)]) for name, array in variables.items())
    library = {function.signature.name: function for function in graph_def.library.function}
    results = _Scope(graph_def.node, library, builder).values(outputs.values(), known)
    return Line(given, dict(zip(outputs, map(_usable, results))))


def _usable(value: Any) -> Any:
    if isinstance(value, NotUnderstood):
        raise value
    return value


class _Scope:
    """A graph, or the body of a function."""

    def __init__(self, nodes: Iterable[Any], library: Dict[str, Any], builder: Builder) -> None:
        self._nodes = {node.name: node for node in nodes}
        self._library, self._builder = library, builder
        self._flow, self._list_ops = ControlFlow(self._nodes), list_ops(builder)

    def values(self, references: Iterable[str], known: Known) -> List[Any]:
        def unknown(references: Iterable[str]) -> List[str]:
            return [name for name in map(node_name, references) if name not in known]

        references = list(references)
        for name in in_order(unknown(references), lambda name: unknown(self._needs(name))):
            if name not in known:
                known[name] = self._outputs(self._nodes[name], known)
        return [self._picked(reference, known) for reference in references]

    def _needs(self, name: str) -> List[str]:
        """Control inputs only order assertions, which are left out."""
        node = self._nodes[name]
        if node.op == "Exit":
            return [each.input[0] for each in self._flow.loop_of(node)[0].entries]
        if node.op == "Merge":
            return [self._flow.branches_of(node)[0]]
        data = [reference for reference in node.input if reference[0] != "^"]
        return data[:1] if node.op == "Switch" else data

    def _picked(self, reference: str, known: Known) -> Any:
        """A function names an output as node:argument:index, and a graph as node:index."""
        name, *place = reference.split(":")
        if isinstance(known[name], NotUnderstood):
            return known[name]
        port = int(place[-1]) if place else 0
        if len(place) == 2:
            node = self._nodes[name]
            function = self._library.get(node.op)
            for each in (
                function.signature if function else op_def_registry.get(node.op)
            ).output_arg:
                if each.name == place[0]:
                    break
                port += node.attr[each.number_attr].i if each.number_attr else 1
        return known[name][port]

    def _outputs(self, node: Any, known: Known) -> Any:
        try:
            inputs = [self._picked(reference, known) for reference in self._needs(node.name)]
            outputs = self._followed(node, inputs, known)
            if outputs is None:
                outputs = self._applied(node, list(map(_usable, inputs)))
            for value, shape in zip(outputs, _recorded_shapes(node)):
                if isinstance(value, Value) and value.constant is None:
                    value.tensor.set_shape(shape)
            return outputs
        except NotUnderstood as why:
            return why
        except (AttributeError, LookupError, TypeError, ValueError):
            return NotUnderstood(f"its {node.op} op cannot be followed")

    def _applied(self, node: Any, inputs: List[Any]) -> List[Any]:
        if node.op == "Const":
            return [self._builder.constant(tf.make_ndarray(node.attr["value"].tensor))]
        if node.op in self._list_ops:
            return list(self._list_ops[node.op](*inputs))
        definition = op_def_registry.get(node.op)
        if definition is None or definition.is_stateful or not inputs:
            raise NotUnderstood(f"its {node.op} op has state, or is not TensorFlow's own")
        return self._builder.apply(node.op, inputs, node.attr)

    def _followed(self, node: Any, inputs: List[Any], known: Known) -> Any:
        """None unless the op only directs the flow."""
        if node.op in _UNCHANGED or node.op == "Switch":
            return inputs * 2 if node.op == "Switch" else inputs
        if node.op in self._library or node.op.endswith("PartitionedCall"):
            return self._called(node.attr["f"].func.name if "f" in node.attr else node.op, inputs)
        if node.op in ("If", "StatelessIf"):
            branches = [node.attr[key].func.name for key in ("then_branch", "else_branch")]
            return self._chosen(inputs[0], lambda n: self._called(branches[n], inputs[1:]))
        if node.op == "Merge":
            references = self._flow.branches_of(node)[1:]
            return self._chosen(inputs[0], lambda n: self.values([references[n]], known))
        if node.op in ("While", "StatelessWhile"):
            condition, body = (node.attr[key].func.name for key in ("cond", "body"))
            return _looped(
                inputs, lambda s: self._called(condition, s)[0], lambda s: self._called(body, s)
            )
        return self._exit(node, known) if node.op == "Exit" else None

    def _called(self, name: str, inputs: Sequence[Any]) -> List[Any]:
        function = self._library[name]
        known = {each.name: [value] for each, value in zip(function.signature.input_arg, inputs)}
        results = [function.ret[each.name] for each in function.signature.output_arg]
        return _Scope(function.node_def, self._library, self._builder).values(results, known)

    def _chosen(self, condition: Any, branch: Any) -> List[Any]:
        if _usable(condition).constant is not None:
            return list(branch(0 if condition.constant else 1))
        return [
            self._builder.choice(condition, *pair)
            if all(isinstance(each, Value) for each in pair)
            else NotUnderstood("a branch of a condition cannot be followed")
            for pair in zip(branch(0), branch(1))
        ]

    def _exit(self, node: Any, known: Known) -> List[Any]:
        loop, merge = self._flow.loop_of(node)
        merges = [each.merge for each in loop.variables]

        def within(references: List[str], state: List[Any]) -> List[Any]:
            return self.values(references, {**known, **{m: [v] for m, v in zip(merges, state)}})

        if loop.condition not in known.setdefault("", {}):  # Once for all its exits.
            last = _looped(
                self.values([each.first for each in loop.variables], known),
                lambda state: within([loop.condition], state)[0],
                lambda state: within([each.next for each in loop.variables], state),
            )
            known[""] = {**known[""], loop.condition: dict(zip(merges, last))}
        return [known[""][loop.condition][merge]]


def _recorded_shapes(node: Any) -> List[Any]:
    """They are all that is left of a set_shape(), such as the one after padding a frame."""
    if "_output_shapes" in node.attr:
        return list(map(tf.TensorShape, node.attr["_output_shapes"].list.shape))
    if node.op == "TensorArrayGatherV3":
        return [tf.TensorShape([None]).concatenate(node.attr["element_shape"].shape)]
    return []


def _looped(state: List[Any], condition: Any, body: Any) -> List[Any]:
    for _ in range(_MOST_ROUNDS):
        goes_on = _usable(condition(state)).constant
        if goes_on is None:
            raise NotUnderstood("it has a loop whose length depends on the input")
        if not goes_on:
            return state
        state = body(state)
    raise NotUnderstood(f"it has a loop of over {_MOST_ROUNDS} rounds")
