"""ONNX with the engines of ONNX Runtime's TensorRT provider beside it, built now."""

import os
from typing import Any, Dict

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper

from ..runtimes.onnx_runtime import ENGINES, ONNX_FILE, Model
from .inner_feeds import inner_feeds, kept_settings


def convert(request: Dict[str, Any]) -> Dict[str, Any]:
    source, folder = request["source"], os.path.join(request["folder"], "model")
    os.makedirs(os.path.join(folder, ENGINES))
    feed = next(inner_feeds(source, os.path.join(request["reference"]["folder"], "timed.npz")))
    onnx.save(with_every_shape(onnx.load(source["path"]), feed), os.path.join(folder, ONNX_FILE))
    settings = {"tensorrt": True, "workspace_bytes": request["workspace_bytes"]}
    Model(folder, settings)(feed)
    if not os.listdir(os.path.join(folder, ENGINES)):
        raise ValueError("ONNX Runtime gave no part of the model to TensorRT.")
    return {**source, "path": folder, "settings": kept_settings(source)}


def with_every_shape(model: Any, feed: Dict[str, Any]) -> Any:
    """The provider cuts the graph wherever an op is not TensorRT's, and needs a shape at each cut.

    What inference cannot tell, one run on the CPU does: the rank, with sizes left open.
    """
    model = onnx.shape_inference.infer_shapes(model)
    graph = model.graph
    known = {v.name for v in graph.value_info if v.type.tensor_type.HasField("shape")}
    known.update(each.name for each in graph.output)
    unknown = [name for node in graph.node for name in node.output if name and name not in known]
    if unknown:
        graph.output.extend(map(helper.make_empty_tensor_value_info, unknown))
        session = onnxruntime.InferenceSession(
            model.SerializeToString(), providers=["CPUExecutionProvider"]
        )
        del graph.output[-len(unknown) :]
        arrays = {n: a for n, a in zip(unknown, session.run(unknown, feed)) if hasattr(a, "ndim")}
        for partial in [each for each in graph.value_info if each.name in arrays]:
            graph.value_info.remove(partial)
        for name, array in arrays.items():
            kind = numpy_helper.from_array(np.empty(0, array.dtype)).data_type
            graph.value_info.append(helper.make_tensor_value_info(name, kind, [None] * array.ndim))
    for value in graph.value_info:
        for axis, size in enumerate(value.type.tensor_type.shape.dim):
            if not size.WhichOneof("value"):
                size.dim_param = f"{value.name}:{axis}"
    return model
