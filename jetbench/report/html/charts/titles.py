"""Which results are charted, and what charts call them and their metrics."""

import itertools
from typing import List, Sequence, Tuple

from jetbench.record import Record, Result
from jetbench.record.headlines import headlines
from jetbench.report.figures import unit_of

KEY_METRICS = ("latency_p50_ms", "load_s", "ready_s", "peak_rss_mib", "energy_per_call_mj")
_TITLES = {
    "latency_p50_ms": "Median latency",
    "latency_p90_ms": "p90 latency",
    "latency_p99_ms": "p99 latency",
    "throughput_per_s": "Throughput",
    "import_s": "Import time",
    "first_call_s": "First call",
    "load_s": "Load time",
    "ready_s": "Start to first result",
    "peak_rss_mib": "Peak memory",
    "energy_per_call_mj": "Energy a call",
    "gpu_load_pct": "GPU load",
    "cpu_load_pct": "CPU load",
    "gpu_clock_mhz": "GPU clock",
    "cpu_clock_mhz": "CPU clock",
    "ram_used_mib": "RAM in use",
    "power_mw": "Power",
    "max_temp_c": "Hottest sensor",
}


def metric_title(name: str) -> str:
    return _TITLES.get(name, name)


def axis_title(name: str) -> str:
    unit = unit_of(name).strip()
    return f"{metric_title(name)} ({unit})" if unit else metric_title(name)


def tell_apart(results: Sequence[Result]) -> List[str]:
    """For each result, whatever it does not share with all the others."""
    traits = [_traits(result) for result in results]
    differs = [len(set(column)) > 1 for column in zip(*traits)]
    return [", ".join(filter(None, itertools.compress(own, differs))) for own in traits]


def charted(record: Record) -> List[Tuple[Result, str]]:
    """The results that get charts of their own, each with the ending for its titles."""
    results = headlines(record)
    named = [(each, name and f": {name}") for each, name in zip(results, tell_apart(results))]
    return named[:1] if record.command == "tune" else named  # Only the winner.


def _traits(result: Result) -> List[str]:
    batch = f"batch {result.batch}" if result.batch else ""
    side = str(result.details.get("side", ""))
    mode = str(result.details.get("power_mode", {}).get("name", ""))
    return [side, mode, result.model, result.variant, (result.device or "").upper(), batch]
