"""ONNX with its convolutions and dense layers in INT8, calibrated on the user's inputs."""

import os
from typing import Any, Dict, Iterator

import onnx
import onnxruntime
from onnxruntime import quantization

from .inner_feeds import inner_feeds, kept_settings

_WEIGHTED = ("Conv", "Gemm", "MatMul")
# The ops between them are included so that values stay in INT8 from layer to layer.
_QUANTISED = [*_WEIGHTED, "Add", "Relu", "Clip", "MaxPool"]
_FIRST_WITH_CHANNEL_SCALES = 13


class _Calibration(quantization.CalibrationDataReader):
    def __init__(self, feeds: Iterator[Any]) -> None:
        self._feeds = feeds

    def get_next(self) -> Any:
        return next(self._feeds, None)


def convert(request: Dict[str, Any]) -> Dict[str, Any]:
    source = request["source"]
    folded, path = (os.path.join(request["folder"], name) for name in ("folded.onnx", "model.onnx"))
    options = onnxruntime.SessionOptions()  # Folds batch normalisation into the weights.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath = folded
    onnxruntime.InferenceSession(source["path"], options, ["CPUExecutionProvider"])
    model = onnx.load(folded)
    if any("Quantize" in node.op_type for node in model.graph.node):
        raise ValueError("The model is quantised already.")
    opset = max(each.version for each in model.opset_import if each.domain in ("", "ai.onnx"))
    # Some releases need a Softmax's range, though it stays in float32.
    softmaxes = [node for node in model.graph.node if node.op_type == "Softmax"]
    for number, node in enumerate(softmaxes):
        node.name = f"kept in float32 {number}"
    _unshare_weights(model.graph)
    onnx.save(model, folded)
    os.chdir(request["folder"])  # Older releases leave files in the current folder.
    quantization.quantize_static(
        folded,
        path,
        _Calibration(inner_feeds(source, request["calibration"])),
        quant_format=quantization.QuantFormat.QDQ,
        op_types_to_quantize=[*_QUANTISED, "Softmax"],
        nodes_to_exclude=[node.name for node in softmaxes],
        per_channel=opset >= _FIRST_WITH_CHANNEL_SCALES,
        activation_type=quantization.QuantType.QUInt8,
        weight_type=quantization.QuantType.QInt8,
    )
    return {**source, "path": path, "settings": kept_settings(source)}


def _unshare_weights(graph: Any) -> None:
    """A detector's heads share theirs. Each needs its own scale for the bias, and its own names."""
    constants, used = {each.name: each for each in graph.initializer}, set()
    for number, node in enumerate(graph.node):
        for place, name in enumerate(node.input if node.op_type in _WEIGHTED else ()):
            if name in constants and name in used:
                copy = graph.initializer.add()
                copy.CopyFrom(constants[name])
                copy.name = node.input[place] = f"{name} of node {number}"
            used.add(name)
