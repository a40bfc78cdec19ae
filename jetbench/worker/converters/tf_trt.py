"""A SavedModel whose TF-TRT engines are built now, and which may build no others as it runs."""

import os
from pathlib import Path
from typing import Any, Dict, List, Tuple

from tensorflow.python.compiler.tensorrt import trt_convert
from tensorflow.python.saved_model.loader_impl import parse_saved_model

from ..graph import graph_facts
from ..graph.inlining import inlined
from ..runtimes.samples import each_sample
from ..runtimes.tf_trt import Model
from ..structure import Structure, summary

_SMALLEST_SEGMENTS = (3, 50)  # In nodes: TF-TRT's default, and one that no post-processing has.
_FIRST_WITHOUT_IMPLICIT_BATCH = 10


def convert(request: Dict[str, Any]) -> Dict[str, Any]:
    source = request["source"]
    denied, smallest_segment = outside_the_networks(source["path"])
    os.environ["TF_TRT_OP_DENYLIST"] = ",".join(denied)
    parameters = trt_convert.TrtConversionParams(
        precision_mode=request["options"]["precision"],
        max_workspace_size_bytes=request["workspace_bytes"],
        minimum_segment_size=smallest_segment,
        use_calibration=False,
    )
    converter = trt_convert.TrtGraphConverterV2(
        input_saved_model_dir=source["path"],
        conversion_params=parameters,
        **batch_options(Model.tensorrt_version() or "0"),
    )
    converter.convert()
    feed = next(each_sample(os.path.join(request["reference"]["folder"], "timed.npz")))
    in_order = sorted(source["inputs"], key=source["inputs"].get)
    converter.build(lambda: [tuple(feed[name] for name in in_order)])
    path = os.path.join(request["folder"], "model")
    converter.save(path)
    require_engines(path)
    forbid_building(path)
    return {**source, "path": path}


def batch_options(tensorrt_version: str) -> Dict[str, Any]:
    if int(tensorrt_version.partition(".")[0]) < _FIRST_WITHOUT_IMPLICIT_BATCH:
        return {}
    return {"use_dynamic_shape": True, "dynamic_shape_profile_strategy": "Optimal"}


def outside_the_networks(path: str) -> Tuple[List[str], int]:
    """The ops that only the work around a network has, and the smallest segment to take.

    That work branches on the data and changes its shapes, so one sample cannot build it.
    """
    graph, inputs = inlined(*_graph_and_ends(path))
    if not summary(graph, inputs).get("is_wrapped"):
        return [], _SMALLEST_SEGMENTS[0]
    structure = Structure(graph, inputs)
    networks = structure.networks()
    inside = {graph[key].op for network in networks for key in network}
    denied = {graph[key].op for key in structure.live} - inside
    least, most = _SMALLEST_SEGMENTS
    return sorted(denied), max(least, min(most, min(map(len, networks)) // 2))


def require_engines(path: str) -> None:
    """TF-TRT reports success even where it converted nothing, or built nothing."""
    facts = graph_facts(*_graph_and_ends(path), path)
    if not facts["ops"]["TRTEngineOp"]:
        raise ValueError("TF-TRT made no engine, so this would be plain TensorFlow.")
    if facts["unbuilt_trt_engines"]:
        raise ValueError(f"TF-TRT did not build {', '.join(facts['unbuilt_trt_engines'])}.")


def forbid_building(path: str) -> None:
    """In the file, since TensorFlow 2.5's allow_build_at_runtime=False forbids build() too."""
    saved = parse_saved_model(path)
    graph_def = saved.meta_graphs[0].graph_def
    for nodes in (graph_def.node, *(each.node_def for each in graph_def.library.function)):
        for node in nodes:
            if node.op == "TRTEngineOp":
                node.attr["_allow_build_at_runtime"].b = False
    Path(path, "saved_model.pb").write_bytes(saved.SerializeToString())


def _graph_and_ends(path: str) -> Tuple[Any, List[str]]:
    meta_graph = parse_saved_model(path).meta_graphs[0]
    outputs = meta_graph.signature_def["serving_default"].outputs.values()
    return meta_graph.graph_def, [info.name for info in outputs]
