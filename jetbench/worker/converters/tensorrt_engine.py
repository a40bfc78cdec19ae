"""A native TensorRT FP16 engine, from ONNX, through Polygraphy."""

import os
from typing import Any, Dict

import tensorrt
from polygraphy.backend.trt import (
    CreateConfig,
    EngineFromNetwork,
    NetworkFromOnnxPath,
    Profile,
    save_engine,
)


def convert(request: Dict[str, Any]) -> Dict[str, Any]:
    source, workspace = request["source"], request["workspace_bytes"]
    if hasattr(tensorrt, "MemoryPoolType"):  # From TensorRT 8.4.
        limit: Dict[str, Any] = {
            "memory_pool_limits": {tensorrt.MemoryPoolType.WORKSPACE: workspace}
        }
    else:
        limit = {"max_workspace_size": workspace}
    profile = Profile()
    for each in request["reference"]["inputs"]:
        if None in (each["declared"] or [None]):  # An ONNX original keeps its open sizes.
            profile.add(source["inputs"][each["name"]], *[tuple(each["shape"])] * 3)
    config = CreateConfig(fp16=True, profiles=[profile], **limit)
    path = os.path.join(request["folder"], "model.engine")
    save_engine(EngineFromNetwork(NetworkFromOnnxPath(source["path"]), config), path)
    return {**source, "path": path, "settings": {}}
