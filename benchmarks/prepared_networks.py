"""Whether `prepare` gives JetPack 4 a plain network, with the original's answers."""

import tempfile
from pathlib import Path
from typing import Any, Iterator

import onnx

from benchmarks.support.commands import record_of
from benchmarks.support.detectors import exported, people, scenes
from benchmarks.support.models import mobilenet
from benchmarks.support.pairs import Row, verdict
from tests.support.engines import python_with_only_numpy
from tests.support.models import CACHE
from tests.support.outside_models import ssdlite

STACK = "jp5"
EXPORTS = ("ssd", "tf1-ssd", "efficientdet", "centernet", "faster-rcnn", "tf1-faster-rcnn")
UNPADDED = "tf1-faster-rcnn"  # Its network has the shape of its frames, and an engine takes one.
FORBIDDEN = {"Loop", "If", "NonMaxSuppression", "NonZero"}
VARIABLES = {"XDG_CACHE_HOME": str(CACHE / "user-cache")}


def run() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as scratch:
        python = python_with_only_numpy(Path(scratch, "venv"))
        yield _row("MobileNetV2", mobilenet(STACK)["saved_model"], python, "--input", scenes())
        yield _row("TF1 SSDLite", ssdlite(), python, "--input", people())
        for name in EXPORTS:
            options = ["--input", scenes(), "--score-threshold", 0.1]
            options += ["--shape", "1,480,640,3"] * (name == UNPADDED)
            yield _row(name, exported(name), python, *options)


def _row(name: str, model: Path, python: Any, *options: Any) -> Row:
    target = "plain, and the same answers"
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "prepared")
        try:
            prepared = record_of(
                STACK, "prepare", model, "--for", "jetpack4", "--out", out, *options, **VARIABLES
            )["preparation"]
        except RuntimeError as error:
            reason = str(error).partition('"reason": "')[2].partition('"')[0]
            return name, reason or str(error), verdict(False, target)
        models = [onnx.load(str(out / each["file"])) for each in prepared["networks"]]
        briefly = "--install", "--budget", 0.1, "--python", python
        result = record_of(STACK, "tune", out, *briefly, **VARIABLES)["results"][0]
    blocked = any(each["blocks"] for each in prepared["obstacles"])
    holds = all(map(_is_plain, models)) and result["accuracy"]["passed"] and not blocked
    needs = max((each["first_tensorrt"] or "none" for each in prepared["obstacles"]), default="7.1")
    opset = max(each.opset_import[0].version for each in models)
    figures = f"opset {opset}, from TensorRT {needs}; error {result['accuracy']['error']:.1g}"
    return name, figures, verdict(holds, target)


def _is_plain(model: Any) -> bool:
    graph = model.graph
    inputs, outputs = ([t.type.tensor_type for t in side] for side in (graph.input, graph.output))
    return (
        model.opset_import[0].version <= 13
        and not FORBIDDEN & {node.op_type for node in graph.node}
        and all(each.elem_type == onnx.TensorProto.FLOAT for each in inputs)
        and all(size.dim_value for each in inputs + outputs for size in each.shape.dim)
    )
