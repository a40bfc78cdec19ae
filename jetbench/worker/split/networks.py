"""Cuts each network out of the line, as a frozen graph."""

from typing import Any, Dict, List, NamedTuple, Set, Tuple

import tensorflow as tf

from ..runtimes.program import NETWORK
from ..structure import in_order
from .steps import Line, NotUnderstood, Step, Value


class Network(NamedTuple):
    graph_def: Any
    step: Step  # Which stands for it in the line.
    inputs: Dict[str, Any]  # Its tensors, by their names in the graph.
    outputs: Dict[str, Any]


def cut_networks(line: Line) -> List[Network]:
    structure = line.structure()
    groups = structure.networks()
    if not groups:
        raise NotUnderstood("it has no convolution or dense layer")
    networks: List[Network] = []
    for members in groups:
        steps = line.steps()
        within = [value for step in steps if step in members for value in step.inputs]
        beyond = [value for step in steps if step not in members for value in step.inputs]
        is_live = line.structure().live.__contains__
        inputs = [v for v in dict.fromkeys(within) if v.step not in members and is_live(v.step)]
        outputs = [v for v in dict.fromkeys([*beyond, *line.outputs.values()]) if v.step in members]
        if any(step.twin is None or step.twin.type != step.op for step in members):
            raise NotUnderstood("its network has a condition in it")
        networks.append(_network(inputs, outputs, len(networks)))
        line.replace({value: networks[-1].step[port] for port, value in enumerate(outputs)})
        line.networks.append(_in_tensorflow(networks[-1]))
    return networks


def _network(inputs: List[Value], outputs: List[Value], number: int) -> Network:
    graph = tf.Graph()
    with graph.as_default():
        feeds = {
            f"input{n:03}": tf.compat.v1.placeholder(v.tensor.dtype, v.tensor.shape, f"input{n:03}")
            for n, v in enumerate(inputs)
        }
        tensors = dict(zip(inputs, feeds.values()))
        for step in _needed(outputs, set(inputs)):
            if step[0].constant is not None:
                made = [tf.constant(step[0].constant)]
            else:
                operands, attributes = [tensors[v] for v in step.inputs], step.twin.node_def.attr
                made = graph.create_op(step.op, operands, attrs=dict(attributes)).outputs
            tensors.update((step[port], tensor) for port, tensor in enumerate(made))
        fetches = {
            f"output{n:03}": tf.identity(tensors[v], f"output{n:03}") for n, v in enumerate(outputs)
        }
        graph_def, step = graph.as_graph_def(), Step(NETWORK, inputs, number=number)
        step.twin = tf.identity_n(list(fetches.values()))[0].op
    return Network(graph_def, step, feeds, fetches)


def _needed(outputs: List[Value], inputs: Set[Value]) -> List[Step]:
    ends = [value.step for value in outputs]
    return in_order(ends, lambda step: [v.step for v in step.inputs if v not in inputs])


def _in_tensorflow(network: Network) -> Any:
    session = tf.compat.v1.Session(graph=network.step.twin.graph)

    def run(*arrays: Any) -> Tuple[Any, ...]:
        feed = dict(zip(network.inputs.values(), arrays))
        return tuple(session.run(list(network.outputs.values()), feed))

    return run
