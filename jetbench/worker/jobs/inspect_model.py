"""Describes a model and its graph. A SavedModel is only parsed, which is quick and runs no code."""

import importlib
from typing import Any, Dict, List

from ..channel import Channel
from ..load_failures import explained_load_failures, keras_versions
from ..protobuf_time import ProtobufTime
from ..runtimes.base import Spec, choose_signature
from ..runtimes.user_code import import_user_modules
from ..startup import import_runtime, load_model


def run(arguments: Dict[str, Any], channel: Channel) -> None:
    request = arguments["model"]
    if request["runtime"] in ("tf_signature", "tf_session"):
        with channel.phase("import"):
            import_runtime(request["runtime"], request["if_missing"])
            import_user_modules(request["imports"])
        with explained_load_failures(request, channel), channel.phase("parse"):
            _inspect_saved_model(request, channel)
        return
    model: Any = load_model(request, channel, ProtobufTime())
    facts: Dict[str, Any] = {"signatures": {"default": _signature(model.inputs, model.outputs)}}
    if request["runtime"] == "tf_keras":
        saved = keras_versions(request["path"], request["shown_path"])["saved"]
        facts.update(saved_by=saved and f"Keras {saved}", parameters=model.parameter_count())
    if getattr(model, "metadata", {}).get("version"):
        facts["saved_by"] = f"Ultralytics {model.metadata['version']}"
    channel.report(model=facts)
    if request["tracer"]:
        tracer: Any = importlib.import_module(f"..tracing.{request['tracer']}", __package__)
        channel.report(graph=tracer.graph_facts(model, request))


def _inspect_saved_model(request: Dict[str, Any], channel: Channel) -> None:
    from tensorflow.python.saved_model.loader_impl import parse_saved_model

    from ..graph import graph_facts
    from ..runtimes.tf_base import spec_of

    def specs(infos: Any) -> List[Spec]:
        return [
            spec_of(name, info.dtype, info.tensor_shape) if info.dtype else Spec(name, "?", None)
            for name, info in sorted(infos.items())
        ]

    settings = request["settings"]
    meta_graphs = parse_saved_model(request["path"]).meta_graphs
    wanted = [each for each in meta_graphs if list(each.meta_info_def.tags) == settings["tags"]]
    meta_graph = (wanted or meta_graphs)[0]
    signatures = {n: s for n, s in meta_graph.signature_def.items() if not n.startswith("__")}
    version = meta_graph.meta_info_def.tensorflow_version
    examined = sorted(signatures)
    if settings["signature"] or "serving_default" in signatures:
        examined = [choose_signature(examined, settings["signature"])]
    channel.report(
        model={
            "saved_by": version and f"TensorFlow {version}",
            "examined": examined,
            "signatures": {
                name: _signature(specs(signature.inputs), specs(signature.outputs))
                for name, signature in sorted(signatures.items())
            },
        }
    )
    if examined:
        infos = [info for name in examined for info in signatures[name].outputs.values()]
        ends = [name for info in infos for name in _tensor_names(info)]
        channel.report(graph=graph_facts(meta_graph.graph_def, ends, request["path"]))


def _tensor_names(info: Any) -> List[str]:
    parts = [part.name for part in info.composite_tensor.components]
    return [info.name, info.coo_sparse.values_tensor_name, *parts]


def _signature(inputs: List[Spec], outputs: List[Spec]) -> Dict[str, Any]:
    return {
        "inputs": [spec._asdict() for spec in inputs],
        "outputs": [spec._asdict() for spec in outputs],
    }
