"""The figures of one process's timed calls."""

import bisect
from typing import Dict, List, Sequence

from jetbench.compat import Json
from jetbench.record.types.result import Figures, Window
from jetbench.stats import calls_needed, percentile

TAIL_PERCENTS = (90, 99)
_WINDOWS = 20
_LONG_RUN_S = 15  # In a shorter run, drift and growth are only the end of the warm-up.


def call_figures(calls: Json, batch: int) -> Figures:
    latencies = sorted(latency for _, latency in calls["timings"])
    figures = {"latency_p50_ms": percentile(latencies, 50)}
    for percent in TAIL_PERCENTS:
        if len(latencies) >= calls_needed(percent):
            figures[f"latency_p{percent}_ms"] = percentile(latencies, percent)
    figures["throughput_per_s"] = calls["count"] * batch / calls["elapsed_s"]
    figures["cpu_cores"] = calls["cpu_s"] / calls["elapsed_s"]
    if calls["dropped_frames"] is not None:
        frames = calls["count"] + calls["dropped_frames"]
        figures["dropped_frames_pct"] = 100 * calls["dropped_frames"] / frames
        figures["slowest_call_ms"] = latencies[-1]
        figures["woken_late_pct"] = 100 * calls["late_s"] / calls["elapsed_s"]
        figures["duty_pct"] = 100 * calls["busy_s"] / calls["elapsed_s"]
    windows = over_time(calls)
    if calls["elapsed_s"] >= _LONG_RUN_S and len(windows) >= 4:
        quarter = len(windows) // 4
        first, last = (_median(part) for part in (windows[:quarter], windows[-quarter:]))
        figures["latency_drift_pct"] = 100 * (last / first - 1)
        figures["rss_growth_mib"] = windows[-1]["rss_mib"] - windows[0]["rss_mib"]
    return figures


def quantiles(calls: Json) -> List[float]:
    """The whole distribution in 101 values, from the quickest call to the slowest."""
    latencies = sorted(latency for _, latency in calls["timings"])
    return [percentile(latencies, percent) for percent in range(101)]


def over_time(calls: Json) -> List[Window]:
    """The median latency and the memory in each of equal windows of the run."""
    width = calls["elapsed_s"] / _WINDOWS
    by_window: Dict[int, List[float]] = {}
    for moment, latency in calls["timings"]:
        by_window.setdefault(min(int(moment / width), _WINDOWS - 1), []).append(latency)
    read_at = [moment for moment, _ in calls["rss_mib"]]
    return [
        {
            "t_s": round(index * width, 3),
            "latency_p50_ms": percentile(sorted(latencies), 50),
            "rss_mib": calls["rss_mib"][max(0, bisect.bisect(read_at, (index + 1) * width) - 1)][1],
        }
        for index, latencies in sorted(by_window.items())
    ]


def _median(windows: Sequence[Window]) -> float:
    return percentile(sorted(window["latency_p50_ms"] for window in windows), 50)
