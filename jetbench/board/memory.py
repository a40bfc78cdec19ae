"""The RAM that the CPU and GPU share, and swap."""

import re
from typing import Dict, Optional

from jetbench.board.root import Root, Unreadable
from jetbench.record.types.board import Board, Memory, Swap

SWAPS = "/proc/swaps"
_MEMINFO = "/proc/meminfo"
_VMSTAT = "/proc/vmstat"
_CGROUP_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def meminfo_mib(root: Root) -> Dict[str, int]:
    sizes = re.findall(r"^(\w+):[ \t]+(\d{1,15}) kB", root.read(_MEMINFO) or "", re.M)
    return {name: int(kib) // 1024 for name, kib in sizes}


def read_memory(root: Root, board: Board) -> Memory:
    sizes = meminfo_mib(root)
    if not {"MemTotal", "MemAvailable", "MemFree"} <= set(sizes):
        raise Unreadable(root.why_unreadable(_MEMINFO))
    memory: Memory = {
        "total_mib": sizes["MemTotal"],
        "available_mib": sizes["MemAvailable"],
        "free_mib": sizes["MemFree"],
    }
    limit = _container_limit_mib(root) if board["in_container"] else None
    if limit is not None and limit < memory["total_mib"]:
        memory["container_limit_mib"] = limit
    return memory


def room_mib(root: Root) -> Optional[int]:
    """The most that new processes could take now, if that can be read."""
    limits = meminfo_mib(root).get("MemAvailable"), _container_limit_mib(root)
    return min((each for each in limits if each is not None), default=None)


def read_swap(root: Root, board: Board) -> Swap:
    sizes = meminfo_mib(root)
    if not {"SwapTotal", "SwapFree"} <= set(sizes):
        raise Unreadable(f"{_MEMINFO} gives no swap sizes")
    swap: Swap = {
        "total_mib": sizes["SwapTotal"],
        "used_mib": sizes["SwapTotal"] - sizes["SwapFree"],
    }
    devices = root.read(SWAPS)
    if devices:
        zram = re.findall(r"^(?:/dev)?/zram\d+[ \t]+\w+[ \t]+(\d{1,15})\b", devices, re.M)
        swap["zram_mib"] = sum(map(int, zram)) // 1024
    return swap


def read_oom_kills(root: Root, board: Board) -> int:
    """Since boot."""
    count = re.search(r"^oom_kill (\d{1,15})\b", root.text(_VMSTAT), re.M)
    if not count:
        raise Unreadable("this kernel does not count them; look for 'Killed process' in dmesg")
    return int(count.group(1))


def _container_limit_mib(root: Root) -> Optional[int]:
    limit = next(filter(None, map(root.read_int, _CGROUP_LIMITS)), None)
    return limit // 2**20 if limit else None
