"""Runs the builds of engines, which have an allowance of their own, and says how far each is."""

from typing import Optional, Tuple

from jetbench.compat import Json
from jetbench.launch import Failure, Trial
from jetbench.logs.trtexec import BuildLog
from jetbench.measure.bench import Bench
from jetbench.record.types.result import Build

OUT_OF_BUILD_TIME = "The time for building engines ran out."
# Fitted to published builds on a Nano, the slowest module; docs/tensorrt.md has them.
_START_S, _A_LAYER_S = 60, 3
_TIMES_FP32 = {"fp32": 1.0, "fp16": 1.65, "int8": 2.5}
_WEIGHTED = ("Conv", "ConvTranspose", "Gemm", "MatMul")
_MOST_NAMED_LAYERS = 100
_TRTEXEC_FAILED = "BuildFailed: "
_TELLING_SHARE = 0.1  # Of the layers. From there on, the build's own pace gives the estimate.


class OutOfTime(Exception):
    """The time for trying candidates, or for building engines, is spent. It says which."""


def seconds_on_a_nano(network: Json, precision: str) -> float:
    weighted = sum(network["ops"].get(op, 0) for op in _WEIGHTED)
    return float((_START_S + _A_LAYER_S * weighted) * _TIMES_FP32[precision])


def facts_of_build(trial: Trial, log: BuildLog, is_for_the_dla: bool) -> Build:
    build, on_gpu = Build(seconds=trial.seconds, reused=0), log.layers["gpu"]
    if is_for_the_dla:
        build["dla_parts"], build["gpu_layers"] = len(log.layers["dla"]), len(on_gpu)
        build["fell_back"] = on_gpu[:_MOST_NAMED_LAYERS]
    return build


def why_it_failed(failure: Failure, log: BuildLog) -> str:
    if not failure.message.startswith(_TRTEXEC_FAILED):
        return failure.message
    ending = failure.message[len(_TRTEXEC_FAILED) :]
    return log.why_it_failed() or f"{ending} It gave no reason; --verbose shows all that it said."


class Builds:
    def __init__(self, bench: Bench, budget_s: float) -> None:
        self.spent_s = 0.0
        self._bench, self._budget_s = bench, budget_s
        self._pace = 1.0  # This board's last build against a Nano's.

    def run(
        self, name: str, arguments: Json, on_a_nano_s: Optional[float]
    ) -> Tuple[Trial, BuildLog]:
        """Raises OutOfTime."""
        if self.spent_s >= self._budget_s:
            raise OutOfTime(OUT_OF_BUILD_TIME)
        clock, log = self._bench.clock, BuildLog()
        began_s = clock.elapsed_s

        def activity(_: Trial) -> str:
            timed, count = log.layers_timed, log.layer_count
            if count and timed > _TELLING_SHARE * count:
                clock.expected_s = began_s + (clock.elapsed_s - began_s) * (count + 1) / timed
            elif on_a_nano_s:
                clock.expected_s = began_s + self._pace * on_a_nano_s
            return f"building {name}" + f": layer {timed} of {count}" * bool(timed)

        try:
            left_s = self._budget_s - self.spent_s
            trial = self._bench.run(activity, "convert_model", arguments, left_s, log.add)
        finally:
            clock.expected_s = None
            self.spent_s += clock.elapsed_s - began_s
        log.add(b"\n")
        if trial.failure and trial.failure.kind == "timeout":
            raise OutOfTime(OUT_OF_BUILD_TIME)
        if on_a_nano_s and not trial.failure:
            self._pace = trial.seconds / on_a_nano_s
        return trial, log
