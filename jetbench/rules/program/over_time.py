"""What changes as a watched program goes on."""

import statistics
from typing import Optional, Sequence, Tuple

from jetbench.causes import finding
from jetbench.record import Holds, Record, number, quantity
from jetbench.record.types.profile import Stretch
from jetbench.rules.growth import DRIFT_PCT, GROWTH_MIB, ends_above_its_start, grows_throughout
from jetbench.rules.registry import Outcome, rule
from jetbench.rules.stack.commands import code

_FEWEST_STRETCHES = 4
_SHORTEST_DRIFT_S = 5
_WARMER_C = 3


@rule("memory-growth", Holds.PROFILE)
def memory_holds_over_frames(record: Record) -> Outcome:
    """Memory does not grow with every frame."""
    profile = record.details["profile"]
    stretches = [each for each in profile["over_time"] if "rss_mib" in each]
    sizes = [each["rss_mib"] for each in stretches]
    if len(sizes) < _FEWEST_STRETCHES:
        return None
    growth_mib = sizes[-1] - sizes[0]
    if growth_mib < GROWTH_MIB or not grows_throughout(sizes, growth_mib):
        return f"memory went from {sizes[0]:.0f} to {sizes[-1]:.0f} MiB"
    seconds = stretches[-1]["t_s"] - stretches[0]["t_s"]
    frames = seconds * statistics.mean(each["frames_per_s"] for each in stretches)
    evidence = (
        f"The program grew from {sizes[0]:.0f} to {sizes[-1]:.0f} MiB: "
        f"{number(growth_mib * 1024 / frames)} KiB a frame, "
        f"or {growth_mib / seconds * 60:.0f} MiB a minute."
    )
    fix = (
        "Look for a list or a queue that gets something in each frame, and bound it:\n"
        + code("recent = collections.deque(maxlen=100)", "frames = queue.Queue(maxsize=2)")
        + "\nA buffer that is still filling looks the same; a longer --duration tells them apart."
    )
    if any(use["style"] == "predict" for use in profile["models"]):
        fix = f"Replace predict() first: in some releases of TensorFlow, it leaks. {fix}"
    return finding("memory-growth", evidence, fix=fix)


@rule("latency-drift", Holds.PROFILE)
def frame_rate_holds(record: Record) -> Outcome:
    """The last frames are as quick as the first."""
    stretches = record.details["profile"]["over_time"]
    quarter = len(stretches) // 4
    if not quarter or stretches[-1]["t_s"] - stretches[0]["t_s"] < _SHORTEST_DRIFT_S:
        return None
    ends = stretches[:quarter], stretches[-quarter:]
    first, last = (statistics.mean(each["frames_per_s"] for each in end) for end in ends)
    is_steady_fall = ends_above_its_start([1 / each["frames_per_s"] for each in stretches])
    if 100 * (first / last - 1) < DRIFT_PCT or not is_steady_fall:
        return f"the rate went from {number(first)} to {number(last)} frames a second"
    evidence = f"The rate sank from {number(first)} to {number(last)} frames a second"
    heat, clock = (_at_both_ends(record, name, ends) for name in ("max_temp_c", "gpu_clock_mhz"))
    if not (heat and heat[1] - heat[0] >= _WARMER_C):
        reason = "The board did not warm up" if heat else "The board's heat is not known"
        return finding(
            "latency-drift",
            f"{evidence}. {reason}; the later frames may simply hold more work.",
            severity="info",
        )
    evidence += f" as the board warmed from {heat[0]:.0f} to {quantity('_c', heat[1])}"
    if clock and clock[1] < clock[0]:
        evidence += f", and the GPU's clock fell from {clock[0]:.0f} to {clock[1]:.0f} MHz"
    return finding("latency-drift", f"{evidence}.")


def _at_both_ends(
    record: Record, metric: str, ends: Sequence[Sequence[Stretch]]
) -> Optional[Tuple[float, float]]:
    timeline = [row for row in record.results[0].details.get("timeline", []) if metric in row]
    first, last = (
        [row[metric] for row in timeline if end[0]["t_s"] <= row["t_s"] <= end[-1]["t_s"]]
        for end in ends
    )
    return (statistics.mean(first), statistics.mean(last)) if first and last else None
