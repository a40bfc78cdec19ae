"""The sampled stacks for speedscope.app: a profile a thread, with the stage at the root."""

from typing import Dict, Sequence, Tuple

from jetbench.compat import Json
from jetbench.profile.costs import Cost
from jetbench.profile.threads import Threads

_SCHEMA = "https://www.speedscope.app/file-format-schema.json"


def speedscope_file(threads: Threads, title: str) -> Json:
    """Weights are milliseconds a frame."""
    frames: Dict[Tuple[str, str, int], int] = {}

    def profile(name: str, costs: Sequence[Cost], scale: float) -> Json:
        samples = []
        for cost in costs:
            keys = [(cost.stage, "", 0), *((p.function, p.file, p.line) for p in cost.stack)]
            if cost.site and cost.site.name:
                keys.append((f"{cost.site.name} ({cost.site.style or 'load'})", "", 0))
            samples.append([frames.setdefault(key, len(frames)) for key in keys])
        weights = [cost.seconds * scale for cost in costs]
        return {
            "type": "sampled",
            "name": name,
            "unit": "milliseconds",
            "startValue": 0,
            "endValue": sum(weights),
            "samples": samples,
            "weights": weights,
        }

    profiles = [
        profile("a frame", threads.costs, 1000 / threads.frames),
        *(profile(h.name, h.costs, 1000 / threads.frames_per_s) for h in threads.helpers),
    ]
    shared = [
        {"name": f"{name}:{line}", "file": file, "line": line} if file else {"name": name}
        for name, file, line in frames
    ]
    return {"$schema": _SCHEMA, "name": title, "shared": {"frames": shared}, "profiles": profiles}
