"""Runs the builds of engines, which have an allowance of their own, and says how far each is."""

from typing import Optional, Tuple

from jetbench.compat import Json
from jetbench.launch import Trial
from jetbench.logs.trtexec import BuildLog
from jetbench.measure.bench import Bench

OUT_OF_BUILD_TIME = "The time for building engines ran out."
# Fitted to published builds on a Nano, the slowest module; docs/tensorrt.md has them.
_START_S, _A_LAYER_S = 60, 3
_TIMES_FP32 = {"fp32": 1.0, "fp16": 1.65, "int8": 2.5}
_WEIGHTED = ("Conv", "ConvTranspose", "Gemm", "MatMul")
_TELLING_SHARE = 0.1  # Of the layers. From there on, the build's own pace gives the estimate.


class OutOfTime(Exception):
    """The time for trying candidates, or for building engines, is spent. It says which."""


def seconds_on_a_nano(network: Json, precision: str) -> float:
    weighted = sum(network["ops"].get(op, 0) for op in _WEIGHTED)
    return float((_START_S + _A_LAYER_S * weighted) * _TIMES_FP32[precision])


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
