"""TFLite, with built-in ops only, so that it runs without TensorFlow."""

import os
import re
from pathlib import Path
from typing import Any, Dict, Iterator

import tensorflow as tf
from tensorflow.python.saved_model.loader_impl import parse_saved_model

from ..runtimes.base import BadInput
from ..runtimes.samples import each_sample

_NO_BUILT_IN_OP = re.compile(r"'tf\.(\w+)' op is neither a custom op nor a flex op")


def convert(request: Dict[str, Any]) -> Dict[str, Any]:
    source, weights = request["source"], request["options"]["weights"]
    converter = tf.lite.TFLiteConverter.from_saved_model(source["path"])
    if weights != "float32":
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
    if weights == "float16":
        _require_no_fused_lstm(request["earlier"])
        converter.target_spec.supported_types = [tf.float16]
    if request["options"].get("calibrate"):
        converter.representative_dataset = lambda: _calibration(request)
    path = os.path.join(request["folder"], "model.tflite")
    Path(path).write_bytes(_converted(converter))
    # TFLite reorders tensors, but each keeps the name that it had in the SavedModel's graph.
    signature = _signature(source["path"])
    return {
        "path": path,
        "inputs": {n: signature.inputs[inner].name for n, inner in source["inputs"].items()},
        "outputs": {n: signature.outputs[inner].name for n, inner in source["outputs"].items()},
        "settings": {"tensor_names": True},
    }


def _require_no_fused_lstm(float_model: str) -> None:
    """TensorFlow's issue 61370, seen in 2.12 and 2.13. A board would swap until it froze."""
    operators = tf.lite.Interpreter(float_model)._get_ops_details()
    if any(each["op_name"].endswith("SEQUENCE_LSTM") for each in operators):
        raise BadInput("On an LSTM in FP16, the converter can take all the memory there is.")


def _converted(converter: Any) -> Any:
    try:
        return converter.convert()
    except Exception as error:  # Its class has moved between releases.
        missing = sorted(set(_NO_BUILT_IN_OP.findall(str(error))))
        if missing:
            raise BadInput(f"TFLite has no built-in op for {', '.join(missing)}.") from error
        raise


def _signature(path: str) -> Any:
    return parse_saved_model(path).meta_graphs[0].signature_def["serving_default"]


def _calibration(request: Dict[str, Any]) -> Iterator[Any]:
    """Lists of arrays, in the order of the float model's inputs."""
    source = request["source"]
    details = tf.lite.Interpreter(request["earlier"]).get_input_details()
    tensors = _signature(source["path"]).inputs
    names = {tensors[inner].name: name for name, inner in source["inputs"].items()}
    for feed in each_sample(request["calibration"]):
        yield [feed[names[tensor["name"]]] for tensor in details]
