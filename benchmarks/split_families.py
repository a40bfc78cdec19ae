"""Whether each family of the Object Detection API's exports is split, with the same outputs."""

import tempfile
from pathlib import Path
from typing import Iterator

from benchmarks.support.detectors import exported, scenes
from benchmarks.support.pairs import Row, verdict
from benchmarks.tune_gains import tuned

STACK = "jp5"
EXPORTS = (
    "tf1-ssd", "tf1-faster-rcnn", "efficientdet", "centernet", "faster-rcnn-640", "ssd-encoded",
)  # fmt: skip


def run() -> Iterator[Row]:
    for name in EXPORTS:
        with tempfile.TemporaryDirectory() as scratch:
            options = ["--input", scenes(), "--runtime", "onnx", "--score-threshold", 0.1]
            options += ["--goal", "memory", "--runs", 1, "--budget", 400]
            record = tuned(STACK, exported(name), Path(scratch, "out"), *options)
        split = record["tuning"]["split"]
        result = next((r for r in record["results"] if r["variant"] == "split-onnx-cpu"), {})
        figures = split.get("not_understood") or result.get("reason")
        yield (
            f"{name}, {STACK}",
            figures or f"{split['steps']} numpy steps; error {result['accuracy']['error']:.1g}",
            verdict(result.get("status") == "ok", "it passes the accuracy check"),
        )
