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
_CLOSEST_READINGS_S = 0.1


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
    tally = Tally(call, feeds)
    tally.add_stretch(plan)
    return tally.summary()


class Tally:
    """The calls of one or more stretches, on a clock that stands still between them."""

    def __init__(self, call: Call, feeds: List[Arrays]) -> None:
        self._call, self._feeds = call, itertools.cycle(feeds)
        self._kept: List[Tuple[float, float]] = []
        self._memory: List[Tuple[float, float]] = []
        self._chooser = random.Random(0)
        self._count = self._dropped = 0
        self._elapsed_s = self._busy_s = self._cpu_s = self._late_s = self._next_reading_s = 0.0
        self._is_paced = False

    def add_stretch(self, plan: Dict[str, Any]) -> List[float]:
        """Runs for `least_s`, then on until `calls` are made or `most_s` is reached.

        Gives its latencies in ms and in order, or the first of very many.
        """
        call, latencies_ms = self._call, []
        camera = _Camera(plan["fps"]) if plan.get("fps") else None
        cpu_start, start = time.process_time(), time.perf_counter()
        origin = start - self._elapsed_s
        for count, feed in enumerate(self._feeds, 1):
            before = time.perf_counter()
            call(feed)
            after = time.perf_counter()
            self._busy_s += after - before
            latency_ms = round((after - before) * 1000, 5)
            self._keep((round(before - origin, 4), latency_ms))
            if count <= _KEPT_CALLS:
                latencies_ms.append(latency_ms)
            if after - origin >= self._next_reading_s:
                self._memory.append((after - origin, rss_mib()))
                self._next_reading_s += max(_CLOSEST_READINGS_S, plan["least_s"] / _MEMORY_READINGS)
            if camera:
                camera.wait_for_frame(start)
            elapsed = time.perf_counter() - start
            if elapsed >= plan["least_s" if count >= plan["calls"] else "most_s"]:
                break
        self._elapsed_s += elapsed
        self._cpu_s += time.process_time() - cpu_start
        if camera:
            self._is_paced, self._dropped = True, self._dropped + camera.dropped
            self._late_s += camera.late_s
        return latencies_ms

    def summary(self) -> Dict[str, Any]:
        return {
            "count": self._count,
            "elapsed_s": self._elapsed_s,
            "busy_s": self._busy_s,
            "cpu_s": self._cpu_s,
            "timings": sorted(self._kept),
            "rss_mib": self._memory,
            "dropped_frames": self._dropped if self._is_paced else None,
            "late_s": self._late_s,
        }

    def _keep(self, timing: Tuple[float, float]) -> None:
        self._count += 1
        if self._count <= _KEPT_CALLS:
            self._kept.append(timing)
        elif self._chooser.random() < _KEPT_CALLS / self._count:
            self._kept[self._chooser.randrange(_KEPT_CALLS)] = timing


class _Camera:
    """Frames arrive on a fixed beat, and only the newest waits for a model that is late."""

    def __init__(self, fps: float) -> None:
        self._fps = fps
        self._frame = 0
        self.dropped = 0
        self.late_s = 0.0  # Between a frame's arrival and waking up for it.

    def wait_for_frame(self, start: float) -> None:
        now = time.perf_counter() - start
        taken = max(self._frame + 1, math.floor(now * self._fps))
        self.dropped += taken - self._frame - 1
        self._frame = taken
        time.sleep(max(0.0, taken / self._fps - now))
        self.late_s += time.perf_counter() - start - max(now, taken / self._fps)
