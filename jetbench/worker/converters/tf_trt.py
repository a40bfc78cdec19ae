"""A SavedModel whose TF-TRT engines are built now, so that no start has to build them."""

import os
from typing import Any, Dict

from tensorflow.python.compiler.tensorrt import trt_convert
from tensorflow.python.saved_model.loader_impl import parse_saved_model

from ..graph import graph_facts
from ..runtimes.samples import each_sample


def convert(request: Dict[str, Any]) -> Dict[str, Any]:
    source = request["source"]
    parameters = trt_convert.TrtConversionParams(
        precision_mode=request["options"]["precision"],
        max_workspace_size_bytes=request["workspace_bytes"],
        use_calibration=False,
    )
    converter = trt_convert.TrtGraphConverterV2(
        input_saved_model_dir=source["path"], conversion_params=parameters
    )
    converter.convert()
    feed = next(each_sample(os.path.join(request["reference"]["folder"], "timed.npz")))
    in_order = sorted(source["inputs"], key=source["inputs"].get)
    converter.build(lambda: [tuple(feed[name] for name in in_order)])
    path = os.path.join(request["folder"], "model")
    converter.save(path)
    require_engines(path)
    return {**source, "path": path}


def require_engines(path: str) -> None:
    """TF-TRT reports success even where it converted nothing, or built nothing."""
    meta_graph = parse_saved_model(path).meta_graphs[0]
    outputs = [info.name for info in meta_graph.signature_def["serving_default"].outputs.values()]
    facts = graph_facts(meta_graph.graph_def, outputs, path)
    if not facts["ops"]["TRTEngineOp"]:
        raise ValueError("TF-TRT made no engine, so this would be plain TensorFlow.")
    if facts["unbuilt_trt_engines"]:
        raise ValueError(f"TF-TRT did not build {', '.join(facts['unbuilt_trt_engines'])}.")
