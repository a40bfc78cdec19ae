"""Warms a model up, then times its calls one by one."""

import itertools
import math
import random
import time
from typing import Any, Dict, List, Tuple

from .memory import rss_mib
from .runtimes.base import Arrays, Call

_WARM_UP_CALLS = 10
_WARM_UP_S = (0.3, 5.0)  # At least, at most.
_KEPT_CALLS = 10_000  # A uniform sample of this size holds p99 well, and memory stays flat.
_MEMORY_READINGS = 20


def warm_up(call: Call, feeds: List[Arrays]) -> List[float]:
    """The first few latencies in ms, which show how quickly the model settles."""
    latencies_ms = []
    start = time.perf_counter()
    for count, feed in enumerate(itertools.cycle(feeds), 1):
        before = time.perf_counter()
        call(feed)
        now = time.perf_counter()
        if count <= _WARM_UP_CALLS:
            latencies_ms.append((now - before) * 1000)
        if now - start > _WARM_UP_S[0 if count >= _WARM_UP_CALLS else 1]:
            break
    return latencies_ms


def time_calls(call: Call, feeds: List[Arrays], plan: Dict[str, Any]) -> Dict[str, Any]:
    """Runs for `least_s`, then on until `calls` are made or `most_s` is reached."""
    kept: List[Tuple[float, float]] = []
    memory: List[Tuple[float, float]] = []
    chooser = random.Random(0)
    camera = _Camera(plan["fps"]) if plan.get("fps") else None
    busy_s = next_reading = 0.0
    cpu_start, start = time.process_time(), time.perf_counter()
    for count, feed in enumerate(itertools.cycle(feeds), 1):
        before = time.perf_counter()
        call(feed)
        after = time.perf_counter()
        busy_s += after - before
        timing = (round(before - start, 4), round((after - before) * 1000, 5))
        if count <= _KEPT_CALLS:
            kept.append(timing)
        elif chooser.random() < _KEPT_CALLS / count:
            kept[chooser.randrange(_KEPT_CALLS)] = timing
        if after - start >= next_reading:
            memory.append((after - start, rss_mib()))
            next_reading += plan["least_s"] / _MEMORY_READINGS
        if camera:
            camera.wait_for_frame(start)
        elapsed = time.perf_counter() - start
        if elapsed >= plan["least_s" if count >= plan["calls"] else "most_s"]:
            break
    return {
        "count": count,
        "elapsed_s": elapsed,
        "busy_s": busy_s,
        "cpu_s": time.process_time() - cpu_start,
        "timings": sorted(kept),
        "rss_mib": memory,
        "dropped_frames": camera.dropped if camera else None,
    }


class _Camera:
    """Frames arrive on a fixed beat, and only the newest waits for a model that is late."""

    def __init__(self, fps: float) -> None:
        self._fps = fps
        self._frame = 0
        self.dropped = 0

    def wait_for_frame(self, start: float) -> None:
        now = time.perf_counter() - start
        taken = max(self._frame + 1, math.floor(now * self._fps))
        self.dropped += taken - self._frame - 1
        self._frame = taken
        time.sleep(max(0.0, taken / self._fps - now))
