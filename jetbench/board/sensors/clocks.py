"""The present clocks of the CPU cores and of the memory controller."""

import re
from typing import List, Optional

from jetbench.board.root import Root

_CPUS = "/sys/devices/system/cpu"
_MOST_CORES = 4096
_EMC_RATE_FILES = (
    "/sys/kernel/debug/bpmp/debug/clk/emc/rate",  # TX2, Xavier and Orin.
    "/sys/kernel/debug/clk/override.emc/clk_rate",  # Nano.
    "/sys/class/devfreq/bwmgr/cur_freq",  # Thor.
)


def find_cpu_clock_files(root: Root) -> List[str]:
    """Those of the online cores: an offline one keeps its file, with a stale value."""
    files = root.glob(f"{_CPUS}/cpu[0-9]*/cpufreq/scaling_cur_freq")
    ranges = re.findall(r"(\d+)(?:-(\d+))?", root.read(f"{_CPUS}/online") or f"0-{_MOST_CORES}")
    return [
        path
        for path in files
        for core in re.findall(r"/cpu(\d+)/", path)
        if any(int(first) <= int(core) <= int(last or first) for first, last in ranges)
    ]


def read_cpu_clocks_mhz(root: Root, files: List[str]) -> List[float]:
    return [khz / 1000 for khz in map(root.read_int, files) if khz is not None]


def find_emc_rate_file(root: Root) -> Optional[str]:
    return next((path for path in _EMC_RATE_FILES if root.read_int(path) is not None), None)
