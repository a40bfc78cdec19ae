"""A SavedModel that holds one function, and only the variables that it reads."""

import os
from typing import Any, Callable, Dict, Tuple

import tensorflow as tf

from ..runtimes import tf_frozen, tf_session, tf_signature
from ..runtimes.base import Arrays, choose_signature
from ..runtimes.user_code import import_user_modules
from ..startup import import_runtime

Function = Callable[[Arrays], Arrays]


def convert(request: Dict[str, Any]) -> Dict[str, Any]:
    reference = request["reference"]
    function, owner = _original(request["model"], reference)
    path = os.path.join(request["folder"], "model")
    inputs = [{**each, "shape": request["shapes"][each["name"]]} for each in reference["inputs"]]
    names = save_serving(function, owner, {**reference, "inputs": inputs}, path)
    return {"path": path, **names, "settings": {}}


def in_a_session(keras: Any, settings: Any, path: str) -> Tuple[Any, Dict[str, Any]]:
    """A loaded Keras model, and its inner names. Unlike freezing, this keeps control flow."""
    tensors = {side: [s._asdict() for s in getattr(keras, side)] for side in ("inputs", "outputs")}
    names = save_serving(keras.on_tensors, keras.keras, tensors, path)
    tf_session.Model.start_device(settings)
    return tf_session.Model(path, {}), names


def save_serving(function: Function, owner: Any, tensors: Any, path: str) -> Dict[str, Any]:
    """Inside, tensors get plain names in their order, which no converter mangles."""
    inputs = {each["name"]: f"input{n:03}" for n, each in enumerate(tensors["inputs"])}
    outputs = {each["name"]: f"output{n:03}" for n, each in enumerate(tensors["outputs"])}

    def serve(*values: Any) -> Arrays:
        results = function(dict(zip(inputs, values)))
        return {inner: results[name] for name, inner in outputs.items()}

    specs = [tf.TensorSpec(t["shape"], t["dtype"], inputs[t["name"]]) for t in tensors["inputs"]]
    traced = tf.function(serve).get_concrete_function(*specs)
    holder = tf.Module()
    holder.weights = list(traced.graph.variables)
    resources = [tensor for tensor in traced.captured_inputs if tensor.dtype == tf.resource]
    if len(resources) > len(holder.weights):
        holder.owner = owner  # Slower to save and load, but it has the lookup tables.
    tf.saved_model.save(holder, path, signatures=traced)
    return {"inputs": inputs, "outputs": outputs}


def _original(model: Dict[str, Any], reference: Dict[str, Any]) -> Tuple[Function, Any]:
    """A function on tensors, and what owns its state."""
    path = model["path"]
    settings = {**model["settings"], "custom_objects": import_user_modules(model["imports"])}
    if model["runtime"] == "tf_keras":
        keras = import_runtime("tf_keras").Model(path, settings)
        keras.bind(settings)
        return keras.on_tensors, keras.keras
    if model["runtime"] == "tf_frozen":
        return _imported_graph(path, reference), None
    if model["runtime"] == "tf_session":
        _accept_optimizer_slots()
    loaded = tf_signature.Model(path, settings).loaded
    signature = loaded.signatures[choose_signature(list(loaded.signatures), settings["signature"])]
    return lambda feed: signature(**feed), loaded


def _accept_optimizer_slots() -> None:
    """Under Keras 3 nothing revives a Keras 2 optimizer, whose slots serving never reads."""

    def add_slot(_: Any, var: Any, slot_name: str) -> Any:
        return tf.Variable(tf.zeros_like(var), name=slot_name)

    tf.__internal__.tracking.AutoTrackable.add_slot = add_slot


def _imported_graph(path: str, reference: Dict[str, Any]) -> Function:
    graph_def = tf_frozen.read_graph(path)
    wrapped = tf.compat.v1.wrap_function(lambda: tf.import_graph_def(graph_def, name=""), [])
    inputs, outputs = ([t["name"] for t in reference[side]] for side in ("inputs", "outputs"))
    pruned = wrapped.prune(
        *([tf_frozen.tensor_name(n) for n in side] for side in (inputs, outputs))
    )
    return lambda feed: dict(zip(outputs, pruned(*(feed[name] for name in inputs))))
