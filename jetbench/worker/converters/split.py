"""Frozen networks, and the steps around them for numpy. split/ does the work."""

import os
from pathlib import Path
from typing import Any, Dict, Iterator, List

import tensorflow as tf

from ..feeds.arrays import MOST_FEED_BYTES
from ..graph.reach import reachable_nodes
from ..runtimes.base import Arrays, BadInput
from ..runtimes.batches import rows_at
from ..runtimes.image_ops import DECODERS
from ..runtimes.program import CHOICE, KERNELS, NETWORK
from ..runtimes.samples import each_sample, save_samples
from ..runtimes.user_code import import_user_modules
from ..split.networks import Network, cut_networks
from ..split.resizing import resize_first
from ..split.saving import save_line
from ..split.steps import CONSTANT, INPUT, Line, NotUnderstood
from ..split.suppression import Values, last_suppressions, lowest_score, merge_suppressions
from ..split.unrolling import unrolled
from ..startup import import_runtime
from .frozen import require_no_state
from .serving import in_a_session

_MOST_CALIBRATION_BYTES = 4 * MOST_FEED_BYTES


def convert(request: Dict[str, Any]) -> Dict[str, Any]:
    try:
        return _split(request)
    except NotUnderstood as why:
        raise BadInput(f"Its structure was not understood, since {why}.") from None


def _split(request: Dict[str, Any]) -> Dict[str, Any]:
    line = _line_of(request)
    networks = cut_networks(line)
    unknown = {step.op for step in line.steps()} - {*KERNELS, CONSTANT, INPUT, CHOICE, NETWORK}
    if unknown:
        raise NotUnderstood(f"there is no numpy form of {', '.join(sorted(unknown))}")
    timed = next(_feeds(request, os.path.join(request["reference"]["folder"], "timed.npz")))
    resize_first(line)
    runs = [_run(line, feed) for feed in (timed, *_at_another_size(request))]
    merge_suppressions(line, runs)
    finals = last_suppressions(line)
    lowest = min(map(lowest_score, finals), default=None)
    for step in finals if request["min_score"] else ():
        step.attributes["min_score"] = request["min_score"]
    folder = os.path.join(request["folder"], "model")
    os.mkdir(folder)
    save_line(line, folder)
    return {
        "path": folder,
        "networks": [_saved(each, line, runs[0], request) for each in networks],
        "steps": sum(step.op in KERNELS for step in line.steps()),
        "lowest_score": lowest,
        "decodes": any(step.op in DECODERS for step in line.steps()),
    }


def _line_of(request: Dict[str, Any]) -> Line:
    original, reference = request["model"], request["reference"]
    settings = {**original["settings"], "custom_objects": import_user_modules(original["imports"])}
    loader = "tf_session" if original["runtime"] == "tf_signature" else original["runtime"]
    model_class = import_runtime(loader).Model
    model_class.start_device(settings)
    model = model_class(original["path"], settings)
    inner = {
        side: {t["name"]: t["name"] for t in reference[side]} for side in ("inputs", "outputs")
    }
    if loader == "tf_keras":
        model.bind(settings)
        model, inner = in_a_session(model, settings, os.path.join(request["folder"], "serving"))
    graph_def = model.session.graph.as_graph_def()
    outputs = {
        t["name"]: model.fetches[inner["outputs"][t["name"]]].name for t in reference["outputs"]
    }
    require_no_state(graph_def, outputs.values())
    feeds = {name: model.feeds[key] for name, key in inner["inputs"].items()}
    inputs = {n: tf.TensorSpec(request["shapes"][n], t.dtype, t.op.name) for n, t in feeds.items()}
    return unrolled(graph_def, inputs, outputs, _variables(model.session, graph_def, outputs))


def _variables(session: Any, graph_def: Any, outputs: Dict[str, str]) -> Arrays:
    reads = {}
    with session.graph.as_default():
        for each in reachable_nodes(graph_def, outputs.values()):
            if each.node.op in ("VarHandleOp", "VariableV2"):
                read = session.graph.get_tensor_by_name(f"{each.name}:0")
                if read.dtype == tf.resource:
                    read = tf.raw_ops.ReadVariableOp(resource=read, dtype=read.op.get_attr("dtype"))
                reads[each.name] = read
    return dict(session.run(reads))


def _feeds(request: Dict[str, Any], path: str) -> Iterator[Arrays]:
    """With as many rows as the split form takes."""
    rows = request["rows"]
    return (rows_at(feed, 0, rows) if rows else feed for feed in each_sample(path))


def _at_another_size(request: Dict[str, Any]) -> List[Arrays]:
    reference = request["reference"]
    path = os.path.join(reference["folder"], "resized-inputs.npz")
    return [next(_feeds(request, path))] if reference["takes_other_sizes"] else []


def _run(line: Line, feed: Arrays, wanted: Any = None) -> Values:
    given = {value: feed[name] for name, value in line.inputs.items()}
    return line.evaluate(given, wanted or line.outputs.values())


def _saved(network: Network, line: Line, run: Values, request: Dict[str, Any]) -> Dict[str, Any]:
    """With all that the converters need in order to take it for a model of its own."""
    folder = Path(request["folder"], f"network{network.step.attributes['number']}")
    folder.mkdir()
    (folder / "model.pb").write_bytes(network.graph_def.SerializeToString())
    values = dict(zip(network.inputs, network.step.inputs))

    def calibration() -> Iterator[Arrays]:
        size = 0
        for feed in _feeds(request, request["calibration"]):
            found = _run(line, feed, network.step.inputs)
            yield {name: found[value] for name, value in values.items()}
            size += sum(found[value].nbytes for value in values.values())
            if size > _MOST_CALIBRATION_BYTES:
                return

    save_samples(str(folder / "timed.npz"), [{name: run[value] for name, value in values.items()}])
    save_samples(str(folder / "calibration.npz"), calibration())
    inputs = [
        {
            "name": name,
            "dtype": tensor.dtype.name,
            "shape": list(run[values[name]].shape),
            "declared": tensor.shape.as_list() if tensor.shape else None,
        }
        for name, tensor in network.inputs.items()
    ]
    return {
        "folder": str(folder),
        "inputs": inputs,
        "outputs": [{"name": name} for name in network.outputs],
    }
