"""Facts about the nodes that a model's outputs depend on. The rules decide which matter."""

import collections
import glob
import os
import re
from typing import Any, Dict, Iterable, List

import tensorflow as tf

from ..structure import summary
from .inlining import inlined
from .kernels import KernelRegistry, dtypes_of
from .reach import Reached, reachable_nodes

_MOST_LISTED = 20  # Nodes of one kind; the count covers the rest.
_RNN_CELL = re.compile("(lstm|gru)_cell", re.IGNORECASE)


def graph_facts(graph_def: Any, outputs: Iterable[str], path: str) -> Dict[str, Any]:
    outputs = list(outputs)
    nodes, parts = list(reachable_nodes(graph_def, outputs)), summary(*inlined(graph_def, outputs))
    registry = KernelRegistry()
    functions = {function.signature.name for function in graph_def.library.function}
    ops = [each for each in nodes if each.node.op not in functions]
    placed = [each for each in ops if not each.compiled]  # XLA has kernels of its own.
    facts = {
        "ops": collections.Counter(each.node.op for each in ops),
        "variable_values": sum(_variable_size(each.node) for each in ops),
        "functions_saved": len(functions),
        "unknown_ops": sorted({each.node.op for each in ops if not registry.knows(each.node.op)}),
        "float64": _grouped(each for each in ops if "float64" in dtypes_of(each.node).values()),
        "pinned_to_cpu": _grouped(each for each in placed if "CPU" in each.node.device.upper()),
        "stepwise_rnns": _stepwise_rnns(ops),
        "postprocessing_nodes": parts["ops"]["post"] if parts else 0,
        "unbuilt_trt_engines": _unbuilt_engines(ops, path),
    }
    if parts:
        facts["parts"] = parts
    if registry.has_gpu_kernels:
        groups = _grouped(each for each in placed if registry.is_cpu_only(each.node))
        facts["cpu_only"] = [{**g, "gpu_dtypes": registry.gpu_dtypes(g["op"])} for g in groups]
    return facts


def _variable_size(node: Any) -> int:
    """From the graph, since a checkpoint also holds training state, and some variables twice."""
    if node.op not in ("VarHandleOp", "VariableV2"):
        return 0
    return int(tf.TensorShape(node.attr["shape"].shape).num_elements() or 0)


def _grouped(nodes: Iterable[Reached]) -> List[Dict[str, Any]]:
    names: Dict[Any, List[str]] = collections.defaultdict(list)
    for each in nodes:
        dtypes = dtypes_of(each.node)
        main = [dtypes["T"]] if "T" in dtypes else sorted(set(dtypes.values()))
        names[each.node.op, tuple(main)].append(each.name)
    return [
        {"op": op, "dtypes": list(dtypes), "count": len(found), "nodes": found[:_MOST_LISTED]}
        for (op, dtypes), found in sorted(names.items())
    ]


def _stepwise_rnns(nodes: List[Reached]) -> List[Dict[str, Any]]:
    """Cells whose function has no cuDNN twin for the optimiser to swap in."""
    layers = {
        each.name[: match.end()]
        for each in nodes
        for match in [_RNN_CELL.search(each.name)]
        if match and each.node.op == "MatMul" and not each.has_twin
    }
    return [
        {"layer": name, "why": "it was saved that way", "is_saved": True} for name in sorted(layers)
    ]


def _unbuilt_engines(nodes: List[Reached], path: str) -> List[str]:
    pattern = os.path.join(glob.escape(path), "assets", "trt-serialized-engine.*")
    files = filter(os.path.getsize, glob.glob(pattern))  # A failed build leaves an empty one.
    built = {file.rpartition("trt-serialized-engine.")[2] for file in files}
    return [
        each.name
        for each in nodes
        if each.node.op == "TRTEngineOp"
        and not each.node.attr["serialized_segment"].s
        and each.node.name.rpartition("/")[2] not in built
    ]


def stepwise_keras_rnns(model: Any) -> List[Dict[str, str]]:
    """From the layers' settings: Keras 3 traces every RNN stepwise on a machine with no GPU."""
    fused = {
        "activation": "tanh",
        "recurrent_activation": "sigmoid",
        "recurrent_dropout": 0,
        "unroll": False,
        "use_bias": True,
        "reset_after": True,
    }
    found = []
    for layer in getattr(model, "_flatten_layers", lambda: model.submodules)():
        if isinstance(layer, (tf.keras.layers.LSTM, tf.keras.layers.GRU)):
            config = layer.get_config()
            unfit = [f"{k}={config[k]!r}" for k, v in fused.items() if config.get(k, v) != v]
            if unfit:
                found.append({"layer": layer.name, "why": f"it has {', '.join(unfit)}"})
    return found


def facts_of_loaded(model: Any, path: str) -> Dict[str, Any]:
    """For a Keras model or a session."""
    graph_def, ends = model.graph_and_ends()
    facts = graph_facts(graph_def, ends, path)
    if hasattr(model, "keras"):
        facts["stepwise_rnns"] = stepwise_keras_rnns(model.keras)
    return facts
