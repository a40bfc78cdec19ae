"""The CPU cores, their present clocks, and the memory controller's."""

import re
from typing import List, Optional

from jetbench.board.root import Root

CPUS = "/sys/devices/system/cpu"
_EMC_RATE_FILES = (
    "/sys/kernel/debug/bpmp/debug/clk/emc/rate",  # TX2, Xavier and Orin.
    "/sys/kernel/debug/clk/override.emc/clk_rate",  # Nano.
    "/sys/class/devfreq/bwmgr/cur_freq",  # Thor.
)


def parse_core_list(text: str) -> List[int]:
    """The kernel's list form, such as "0,3-5"."""
    spans = set(re.findall(r"\b(\d{1,3})(?:-(\d{1,3}))?\b", text[:4096]))  # One sysfs page.
    return sorted({core for low, high in spans for core in range(int(low), int(high or low) + 1)})


def present_cores(root: Root) -> List[int]:
    folders = root.glob(f"{CPUS}/cpu[0-9]") + root.glob(f"{CPUS}/cpu[0-9][0-9]")
    numbers = [int(folder.rpartition("cpu")[2]) for folder in folders]
    return parse_core_list(root.read(f"{CPUS}/present") or "") or numbers


def online_cores(root: Root) -> List[int]:
    listed = parse_core_list(root.read(f"{CPUS}/online") or "")
    return listed or [n for n in present_cores(root) if root.read(f"{CPUS}/cpu{n}/online") != "0"]


def find_cpu_clock_files(root: Root) -> List[str]:
    """Those of the online cores: an offline one keeps its file, with a stale value."""
    files = (f"{CPUS}/cpu{core}/cpufreq/scaling_cur_freq" for core in online_cores(root))
    return list(filter(root.exists, files))


def read_cpu_clocks_mhz(root: Root, files: List[str]) -> List[float]:
    return [khz / 1000 for khz in map(root.read_int, files) if khz is not None]


def find_emc_rate_file(root: Root) -> Optional[str]:
    return next((path for path in _EMC_RATE_FILES if root.read_int(path) is not None), None)
