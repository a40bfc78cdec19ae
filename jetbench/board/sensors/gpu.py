"""The integrated GPU's load and clock."""

import posixpath
from typing import Optional

from jetbench.board.root import Root

_NODE_NAMES = ("gpu", "gm20b", "gp10b", "gv11b", "ga10b")
_THOR_GRAPHICS_CLOCK = "gpu-gpc-0"
_LOAD_ALIASES = ("/sys/devices/gpu.0/load", "/sys/devices/platform/gpu.0/load")


def gpu_devfreq(root: Root) -> Optional[str]:
    """The GPU's folder among the engines in devfreq. It may not exist until the GPU has run."""
    for folder in root.glob("/sys/class/devfreq/*"):
        entry = posixpath.basename(folder)
        if entry == _THOR_GRAPHICS_CLOCK or entry.rpartition(".")[2] in _NODE_NAMES:
            return folder
        if (root.read(f"{folder}/device/of_node/name") or "").rstrip("\0") in _NODE_NAMES:
            return folder
    return None


def find_load_file(root: Root) -> Optional[str]:
    """Thor has none."""
    devfreq = gpu_devfreq(root)
    beside_clock = [f"{devfreq}/device/load"] if devfreq else []
    return next((path for path in [*beside_clock, *_LOAD_ALIASES] if root.exists(path)), None)


def read_load_pct(root: Root, load_file: str) -> Optional[float]:
    per_mille = root.read_int(load_file)
    return per_mille / 10 if per_mille is not None and 0 <= per_mille <= 1000 else None
