"""What `jetbench tune` gains on detectors: its folder and the stock model, side by side."""

import json
import tempfile
from pathlib import Path
from typing import Any, Dict, Iterator, List, Tuple

from benchmarks.support.commands import (
    PROTOBUF_VARIABLE,
    Figures,
    headline,
    record_of,
    side_by_side,
)
from benchmarks.support.detectors import exported, people, scenes
from benchmarks.support.pairs import Row, alternately, verdict
from benchmarks.tune_gains import gain, load_and_first_call, tuned
from tests.support.outside_models import ssdlite

PAIRS, SLOW_PAIRS, SHORT_PAIRS = 6, 3, 36
# The search is not what is measured here. INT8 is ruled out, so that the detections are the same.
BRIEF_TUNING = ("--runtime", "onnx", "--tolerance", 0.005, "--budget", 400)
Sides = Tuple[List[Figures], List[Figures]]


def run() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as scratch:
        yield from _ssd("TF1 SSDLite", "jp5", ssdlite(), people(), Path(scratch, "1"), 1.4, 8)
        for stack in ("jp5", "jp6"):
            out = Path(scratch, stack)
            yield from _ssd("TF2 SSD", stack, exported("ssd"), scenes(), out, 2, 50, 4)
        for side, export in ((320, "faster-rcnn"), (640, "faster-rcnn-640")):
            yield from _faster_rcnn(side, exported(export), Path(scratch, export))


def _ssd(
    name: str, stack: str, model: Path, frames: Path, out: Path, *targets: float
) -> Iterator[Row]:
    what = f"{name}, {stack}"
    yield _same_detections(what, tuned(stack, model, out, "--input", frames, *BRIEF_TUNING), out)
    pairs = PAIRS if len(targets) > 2 else SHORT_PAIRS  # A short load scatters more.
    sides = side_by_side(stack, model, out, pairs, "--input", frames)
    figures = (
        ("p50", lambda each: each["latency_p50_ms"], "ms"),
        ("load and first call", load_and_first_call, "s"),
        ("peak memory", lambda each: each["peak_rss_mib"], "MiB"),
    )
    for (title, figure, unit), least in zip(figures, targets):
        before, after = ([figure(each) for each in side] for side in sides)
        yield (f"{what}: {title}", *gain(before, after, unit, least))


def _faster_rcnn(side: int, model: Path, out: Path) -> Iterator[Row]:
    what = f"TF2 Faster R-CNN ResNet-50 at {side}, jp4"
    options = "--input", scenes(), "--goal", "startup", "--score-threshold", 0.1
    yield _same_detections(what, tuned("jp4", model, out, *options, *BRIEF_TUNING), out)
    for title, pairs, least, variables in (
        ("start to first result", PAIRS, 10, {}),
        ("the same with pure-Python protobuf", SLOW_PAIRS, 40, {PROTOBUF_VARIABLE: "python"}),
    ):
        sides = _started_in_turns(pairs, model, out, **variables)
        before, after = ([each["ready_s"] for each in side] for side in sides)
        yield (f"{what}: {title}", *gain(before, after, "s", least))


def _started_in_turns(pairs: int, model: Path, out: Path, **variables: str) -> Sides:
    def measured(path: Path) -> Figures:
        options = "--runs", 1, "--input", scenes()
        return headline(record_of("jp4", "load-time", path, *options, **variables))

    return alternately(pairs, lambda: measured(model), lambda: measured(out))


def _same_detections(what: str, record: Dict[str, Any], out: Path) -> Row:
    winner = record["results"][0]
    accuracy, [frames] = winner["accuracy"], json.loads((out / "tuned.json").read_text())["inputs"]
    error = max(accuracy["error"], accuracy.get("resized_error") or 0)
    is_converted = winner["variant"] != record["tuning"]["baseline"]
    holds = is_converted and error <= 0.005 and frames["accepts"][1:3] == [None, None]
    return (
        f"{what}: detections ({winner['variant']})",
        f"error {error:.1g}, on {accuracy['inputs']} frames of several sizes",
        verdict(holds, "the same"),
    )
