"""Whether a model that was called at a frame rate keeps it, and why not."""

from jetbench.record.headlines import figure
from jetbench.record.result import Result
from jetbench.record.units import number, quantity

_DROPPED_PCT = 2  # A hiccup of the system costs one or two of a run's hundreds of frames.
_SHARES = {
    "latency_p50_ms": "a call takes {}",
    "latency_p90_ms": "one call in ten takes {} or more",
    "latency_p99_ms": "one call in a hundred takes {} or more",
    "slowest_call_ms": "the slowest takes {}",
}


def keeps_rate(result: Result, fps: float) -> bool:
    fits = figure(result, "latency_p50_ms") <= 1000 / fps
    return fits and figure(result, "dropped_frames_pct") < _DROPPED_PCT


def why_frames_drop(result: Result, fps: float) -> str:
    """By the commonest call that is too slow, which need not be the median, and the slowest."""
    period_ms = 1000 / fps
    too_slow = [
        words.format(quantity(name, result.value(name)))
        for name, words in _SHARES.items()
        if figure(result, name) > period_ms
    ]
    why = "; ".join(too_slow[:1] + too_slow[1:][-1:]) or "the calls fit"
    dropped_pct, late_pct = figure(result, "dropped_frames_pct"), figure(result, "woken_late_pct")
    waited = f" The process also waited for a CPU core {late_pct:.0f}% of the time."
    return (
        f"{number(dropped_pct)}% of frames were dropped: one comes every "
        f"{quantity('_ms', period_ms)}, and {why}.{waited * (late_pct >= max(1, dropped_pct / 3))}"
    )
