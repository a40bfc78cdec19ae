"""What `jetbench tune` gains, from its own final rounds: load.py alternating with the baseline."""

import json
import tempfile
import time
from pathlib import Path
from typing import Any, Callable, Dict, Iterator, List, Sequence

from benchmarks.support.commands import (
    PROTOBUF_VARIABLE,
    Figures,
    headline,
    output_of,
    record_of,
    side_by_side,
    start,
)
from benchmarks.support.models import mobilenet, small_cnn
from benchmarks.support.pairs import Row, alternately, ratio_text, ratio_verdict, verdict
from benchmarks.support.stacks import python_of
from jetbench.record.units import number
from jetbench.report.text import times_text
from jetbench.stats.ratio import paired_ratio
from tests.support.models import CACHE

ROUNDS = 4
LATENCY_PAIRS, DIRECT_PAIRS = 12, 24
SLOW_PROTOBUF_PAIRS = 3
LONGEST_TUNING_S = 600
_DIRECT_CALL = Path(__file__).with_name("support") / "direct_call.py"


def run() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as scratch:
        yield from _start_in_tensorflow(Path(scratch, "frozen"))
        yield from _start_in_any_runtime(Path(scratch, "start"))
        yield from _latency(Path(scratch, "latency"))
        record = tuned("jp4", small_cnn("jp4"), Path(scratch, "cnn"), "--runs", ROUNDS)
        yield _row("small CNN in H5, jp4: p50", record, _figure("latency_p50_ms"), "ms", 30)


def tuned(stack: str, model: Path, out: Path, *options: Any) -> Dict[str, Any]:
    cache = {"XDG_CACHE_HOME": str(CACHE / "user-cache")}
    return record_of(stack, "tune", model, "--out", out, "--install", *options, **cache)


def _start_in_tensorflow(out: Path) -> Iterator[Row]:
    model = mobilenet("jp4")["saved_model"]
    record = tuned(
        "jp4", model, out, "--runtime", "tensorflow", "--goal", "startup", "--runs", ROUNDS
    )
    what = "MobileNetV2, jp4, TensorFlow only: load and first call"
    yield _row(what, record, load_and_first_call, "s", 7)

    def started(path: Path) -> float:
        record = record_of("jp4", "load-time", path, "--runs", 1, **{PROTOBUF_VARIABLE: "python"})
        return load_and_first_call(headline(record))

    before, after = alternately(SLOW_PROTOBUF_PAIRS, lambda: started(model), lambda: started(out))
    yield ("the same folder with pure-Python protobuf", *gain(before, after, "s", 25))


def _start_in_any_runtime(out: Path) -> Iterator[Row]:
    options = "--runtime", "tflite,onnx", "--goal", "startup", "--runs", ROUNDS
    record = tuned("jp5", mobilenet("jp5")["saved_model"], out, *options)
    yield _row(
        "MobileNetV2, jp5: process start to first result", record, _figure("ready_s"), "s", 30
    )
    yield _row("the same: peak memory", record, _figure("peak_rss_mib"), "MiB", 5)


def _latency(out: Path) -> Iterator[Row]:
    model, began = mobilenet("jp5")["saved_model"], time.monotonic()
    record = tuned("jp5", model, out)
    took_s = time.monotonic() - began
    sides = side_by_side("jp5", model, out, LATENCY_PAIRS)
    before, after = ([each["latency_p50_ms"] for each in side] for side in sides)
    yield (f"MobileNetV2, jp5: p50 ({record['tuning']['winner']})", *gain(before, after, "ms", 3))
    command = [python_of("jp5"), "-I", str(_DIRECT_CALL), str(out)]
    turns = [json.loads(output_of(start(command))) for _ in range(DIRECT_PAIRS)]
    loader, direct = ([each[name] for each in turns] for name in ("loader", "direct"))
    yield (
        "the same: p50 through load.py, over its runtime called directly",
        ratio_text(loader, direct, "ms"),
        ratio_verdict(loader, direct, 1.03),
    )
    yield (
        "the same: time to tune, with default settings",
        f"{took_s:.0f} s",
        verdict(took_s < LONGEST_TUNING_S, f"under {LONGEST_TUNING_S} s"),
    )


def _figure(name: str) -> Callable[[Figures], float]:
    return lambda figures: figures[name]


def load_and_first_call(figures: Figures) -> float:
    return figures["load_s"] + figures["first_call_s"]


def _row(
    what: str, record: Any, figure: Callable[[Figures], float], unit: str, least: float
) -> Row:
    trials = {result["variant"]: result.get("trials") for result in record["results"]}
    baseline, winner = record["tuning"]["baseline"], record["tuning"]["winner"]
    before, after = ([figure(trial) for trial in trials[name]] for name in (baseline, winner))
    return (f"{what} ({winner} against {baseline})", *gain(before, after, unit, least))


def gain(before: Sequence[float], after: Sequence[float], unit: str, least: float) -> List[str]:
    ratio = paired_ratio(after, before)
    low, high = ratio.low or ratio.value, ratio.high or ratio.value
    outcome = "met" if low >= least else "missed" if high < least else "unresolved"
    means = f"{number(sum(before) / len(before))} to {number(sum(after) / len(after))} {unit}"
    return [
        f"{times_text(ratio)}; {means}, {len(after)} pairs",
        f"{outcome} (at least {least}x)",
    ]
