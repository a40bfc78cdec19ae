"""A TensorRT engine, by the times that it reports for its layers."""

import collections
import statistics
from typing import Any, Dict, List

from ..runtimes.base import Arrays, Json
from ..runtimes.tensorrt_bindings import bindings
from . import TRACED_CALLS, WARM_UP_CALLS, Cost, trace_of


def graph_facts(model: Any, request: Json) -> Json:
    """An engine keeps no ops, only the layers that they were fused into."""
    return {"format": "tensorrt", "ops": {}, "layers": model.engine.num_layers}


def trace(model: Any, feed: Arrays, request: Json, scratch: str) -> Json:
    base: Any = bindings().IProfiler
    calls: List[Dict[str, float]] = []

    class Profiler(base):
        def report_layer_time(self, name: str, ms: float) -> None:
            calls[-1][name] += ms

    profiler = model.context.profiler = Profiler()  # noqa: F841 (TensorRT 7 does not keep it alive)
    for _ in range(WARM_UP_CALLS + TRACED_CALLS):
        calls.append(collections.defaultdict(float))
        model(feed)
    traced = calls[-TRACED_CALLS:]
    costs = [
        Cost(name, "layer", "gpu", statistics.median(call[name] for call in traced), None)
        for name in list(traced[0])
    ]
    return trace_of(costs, has_parts=False)
