"""Compares two saved records, like with like."""

import re
from typing import Dict, List, NamedTuple, Tuple, cast

from jetbench.comparison.profiles import ASSUMED_SPREAD_PCT, frame_ratio
from jetbench.comparison.question import (
    METRICS,
    Question,
    comparison_record,
    input_shapes,
    is_startup_time,
    match_of,
)
from jetbench.errors import InputError
from jetbench.record import Holds, Metric, Record, Result, contents_of
from jetbench.record.headlines import ASIDES
from jetbench.record.types.result import ResultDetails
from jetbench.stats.ratio import unpaired_ratio

_DEFAULT_METRICS = ("latency_p50_ms", "frame_ms", "load_s")
_OF_WHOLE_FRAMES = ("frame_ms", "frames_per_s", "frame_p50_ms")
_KEPT_DETAILS = ("runs", "trials", "events", "inputs", "model_sha256", "trtexec")
_ERROR = 0.05
_LISTED = 5


class Saved(NamedTuple):
    path: str
    record: Record

    def results(self) -> List[Result]:
        return [each for each in self.record.results if each.variant not in ASIDES]

    def having(self, metric: str) -> List[Result]:
        return [r for r in self.results() if r.status == "ok" and (r.value(metric) or 0) > 0]

    @property
    def is_one_profile(self) -> bool:
        return Holds.PROFILE | Holds.PROGRAM in contents_of(self.record)

    def way(self, result: Result, option: str) -> str:
        """A suite keeps each model's settings with its results, as text."""
        method = self.record.of_model(result.model).details.get("method")
        settings = result.details.get("settings") or method or self.record.details.get("method", {})
        value = re.sub(r"\.0$", "", str(settings.get(option)))
        if value in ("None", "False"):
            return f"without --{option}"
        return f"with --{option}" if value == "True" else f"with --{option} {value}"


def compare_saved(a: Saved, b: Saved, question: Question) -> Record:
    """Raises InputError, with the reason, where the two did not measure the same work."""
    shared = (name for name in _DEFAULT_METRICS if a.having(name) and b.having(name))
    has_frames = a.having("frame_ms") or b.having("frame_ms")
    metric = question.metric or next(shared, "frame_ms" if has_frames else "load_s")
    question = question._replace(metric=metric)
    for side in (a, b):
        _require_metric(side, metric)
    pairs = _counterparts(a, b, metric)
    for before, after in pairs:
        _require_same_work(a, before, b, after, metric)
    error = _ERROR / len(pairs)  # Shared out, since any one of them can give the verdict.
    ratios = [_ratios(old, new, 1 - error) for old, new in pairs]
    profiles = [s.record.details["profile"] for s in (a, b) if s.is_one_profile]
    if len(profiles) == 2:
        for name in set(_OF_WHOLE_FRAMES) & set(ratios[0]):
            ratios[0][name] = frame_ratio(profiles[0], profiles[1], ratios[0][name].value)
    matches = [match_of(old, new, question, each) for (old, new), each in zip(pairs, ratios)]
    matched = {id(result) for pair in pairs for result in pair}
    left_out = [
        f"{_name(result)} of {side.path}"
        for side in (a, b)
        for result in side.results()
        if id(result) not in matched
    ]
    failed = [result for result in b.results() if result.status == "failed"]
    old, new = _side(a, [pair[0] for pair in pairs]), _side(b, [pair[1] for pair in pairs] + failed)
    comparison = question.answered(a.path, b.path, matches, interleaved=False)
    if len(profiles) == 2:
        comparison["assumed_spread_pct"] = ASSUMED_SPREAD_PCT
    question.add_effort(comparison)
    sizes = [side.record.details.get("model", {}).get("size_mib") for side in (a, b)]
    if all(sizes):
        comparison["size_mib"] = list(filter(None, sizes))
    return comparison_record(old, new, {**comparison, "left_out": left_out})


def _require_metric(side: Saved, metric: str) -> None:
    if "comparison" in side.record.details:
        raise InputError(f"{side.path} is a comparison already. Give the record of a measurement.")
    if side.having(metric):
        return
    unfinished = next((result for result in side.results() if result.status != "ok"), None)
    others = [name for name in METRICS if side.having(name)]
    if others:
        raise InputError(f"{side.path} has no {metric}. It has {', '.join(others)}.")
    if unfinished:
        raise InputError(
            f"{side.path} has nothing to compare: {unfinished.model} was not measured. "
            f"{unfinished.reason or ''}".strip()
        )
    raise InputError(
        f"{side.path} is a record of {side.record.command}, with no timings to compare. "
        "Save one with load-time, infer, watch or run."
    )


def _require_same_work(a: Saved, old: Result, b: Saved, new: Result, metric: str) -> None:
    option = "cold" if is_startup_time(metric) else "fps"
    ways = a.way(old, option), b.way(new, option)
    if ways[0] != ways[1]:
        raise InputError(
            f"{a.path} was measured {ways[0]} and {b.path} {ways[1]}, so their {metric} does not "
            "compare. Measure both the same way."
        )
    shapes = input_shapes(old), input_shapes(new)
    if old.model == new.model and all(shapes) and shapes[0] != shapes[1]:
        raise InputError(
            f"{new.model} had inputs of {shapes[0]} in {a.path} and of {shapes[1]} in {b.path}, "
            "which is not the same work. Measure both with the same --shape."
        )


def _counterparts(a: Saved, b: Saved, metric: str) -> List[Tuple[Result, Result]]:
    """Where each record is of one model, the two may differ in name and format."""
    by_name = any(len({(r.model, r.variant) for r in side.results()}) > 1 for side in (a, b))

    def key(result: Result) -> Tuple[object, ...]:
        return (result.model, result.variant, result.batch) if by_name else (result.batch,)

    old = {key(result): result for result in reversed(a.having(metric))}
    pairs = [(old.pop(key(result)), result) for result in b.having(metric) if key(result) in old]
    if not pairs:
        listed = [", ".join(map(_name, side.having(metric)[:_LISTED])) for side in (a, b)]
        raise InputError(
            f"The records have nothing alike to compare: {a.path} has {listed[0]}, "
            f"and {b.path} has {listed[1]}."
        )
    return pairs


def _ratios(a: Result, b: Result, confidence: float) -> Dict[str, Metric]:
    ratios = {}
    for name in METRICS:
        if (a.value(name) or 0) > 0 and (b.value(name) or 0) > 0:
            old, new = a.trial_figures(name), b.trial_figures(name)
            ratios[name] = (
                unpaired_ratio(old, new, confidence)
                if old and new
                else _ratio_of_bounds(a.metrics[name], b.metrics[name])
            )
    return ratios


def _ratio_of_bounds(a: Metric, b: Metric) -> Metric:
    """For a record without its trials: the widest ratio that the two intervals allow."""

    def ratio(old: float, new: float) -> float:
        return unpaired_ratio([old], [new]).value

    if not (a.low and a.high and b.low and b.high) or min(a.low, a.high, b.low, b.high) < 0:
        return Metric(ratio(a.value, b.value))
    return Metric(ratio(a.value, b.value), ratio(a.high, b.low), ratio(a.low, b.high))


def _side(side: Saved, results: List[Result]) -> Record:
    for result in results:
        kept = {key: value for key, value in result.details.items() if key in _KEPT_DETAILS}
        result.details = cast(ResultDetails, kept)
    side.record.results = results
    return side.record


def _name(result: Result) -> str:
    return f"{result.model} ({result.variant}, batch {result.batch})"
