"""The arguments of the worker's jobs."""

import os
import re
from typing import Optional

from jetbench.compat import Json
from jetbench.measure.settings import PIXEL_RANGE, Settings
from jetbench.measure.user_inputs import MOST_SAMPLES
from jetbench.models import ModelFile
from jetbench.models.onnx_graph import nodes_in
from jetbench.record.files import write_json
from jetbench.record.types.stack import Stack
from jetbench.runtimes.catalogue import FORMATS, runtime_of
from jetbench.stats import calls_needed
from jetbench.telemetry import MIN_POWER_WINDOW_S

SESSION_RUNTIME = "tf_session"
# TensorFlow reads brackets as a pattern and a colon as a URL, and needs UTF-8 in any locale.
_PLAIN_PATH = re.compile(r"[\w ./+,=@-]+", re.ASCII)
_USUAL_CALLS_S = 2.0
_LONGEST_CALLS_S = 10.0  # How long a slow model may go on to collect enough calls for p99.
_OWN_CALLS_S = 0.3
_POWER_MARGIN_S = 0.1
_OTHER_STYLES_PLAN = {"least_s": 0.5, "most_s": 3.0, "calls": 10, "warm_up_calls": 2}


def model_request(model: ModelFile, settings: Settings, stack: Stack, scratch: str) -> Json:
    path, kind, runtime = model.path, FORMATS[model.format], runtime_of(model)
    endings = kind.endings if kind.needs_its_ending else ("",)
    if not (path.endswith(endings) and _PLAIN_PATH.fullmatch(path)):
        path = os.path.join(scratch, f"model{endings[0]}")
        os.symlink(os.path.abspath(model.path), path)
    is_tensorflow_1 = str(stack.get("tensorflow", {}).get("version")).startswith("1.")
    return {
        "path": path,
        "shown_path": model.path,
        "runtime": SESSION_RUNTIME
        if is_tensorflow_1 and kind.loader == "tf_signature"
        else kind.loader,
        "damage": kind.damage,
        "tracer": runtime.tracer if runtime else None,
        "if_missing": runtime.if_missing if runtime else {},
        "imports": list(settings.imports),
        "settings": {
            "tags": model.tags,
            "signature": settings.signature,
            "outputs": list(settings.outputs),
            "device": settings.device,
            "threads": settings.threads,
        },
    }


def with_graph(request: Json, model: ModelFile, scratch: str) -> Json:
    """ONNX Runtime does not show its graph, and the worker may have no library to read it."""
    if model.format != "onnx":
        return request
    path = os.path.join(scratch, "nodes.json")
    write_json(path, nodes_in(model.path))
    return {**request, "nodes": path}


def inputs_request(settings: Settings, source: Json, batch: Optional[int]) -> Json:
    return {
        **source,
        "shapes": {name: list(sizes) for name, sizes in settings.shapes.items()},
        "batch": batch,
        "pixel_range": list(settings.pixel_range or PIXEL_RANGE),
        "has_pixel_range": settings.pixel_range is not None,
        "most": MOST_SAMPLES if settings.timed_calls else 1,
    }


def calls_plan(settings: Settings, measures_power: bool) -> Optional[Json]:
    if not settings.timed_calls:
        return None
    usual_s = max(_USUAL_CALLS_S, MIN_POWER_WINDOW_S if measures_power else 0)
    return {
        "least_s": settings.duration_s or usual_s,
        "most_s": settings.duration_s or _LONGEST_CALLS_S,
        "calls": calls_needed(99),
        "fps": settings.fps,
    }


def own_calls_plan(settings: Settings, measures_power: bool) -> Json:
    """Before a worker shares the board: calls in which the board's figures are its own."""
    seconds = MIN_POWER_WINDOW_S + _POWER_MARGIN_S if measures_power else _OWN_CALLS_S
    seconds = min(seconds, settings.duration_s or seconds)
    return {"least_s": seconds, "most_s": seconds, "calls": 1, "fps": settings.fps}


def other_styles_plan(settings: Settings) -> Optional[Json]:
    """They are timed back to back, which would not compare with calls at a frame rate."""
    return _OTHER_STYLES_PLAN if settings.call_styles and not settings.fps else None
