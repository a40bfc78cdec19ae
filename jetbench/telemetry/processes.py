"""How much CPU time other programs use."""

import os
import re
from collections import defaultdict
from typing import Dict, List, NamedTuple, Optional, Tuple

from jetbench.board.root import LiveRoot, Root

# After the name come the state, the parent, four ids, the flags, four fault counts, user and
# system time, six more fields and the start time.
_STAT = re.compile(
    r"(\d+) \((.*)\) \S (\d+)(?: \S+){4} (\d+)(?: \S+){4} (\d+) (\d+)(?: \S+){6} (\d+)", re.DOTALL
)
_KERNEL_THREAD_FLAG = 0x00200000  # These work for the model too: the GPU's interrupts, paging.


class _Process(NamedTuple):
    pid: int
    name: str
    parent: int
    ticks: int
    started: int


class OtherProcesses:
    def __init__(self, root: Root) -> None:
        self._root = root
        self._ticks: Optional[Dict[Tuple[int, int], int]] = None

    def cpu_seconds(self) -> Dict[str, float]:
        """Since the last call, by name; without our own process tree and jtop's."""
        processes = self._read()
        before, self._ticks = self._ticks, {(p.pid, p.started): p.ticks for p in processes}
        if before is None:
            return {}
        by_pid = {process.pid: process for process in processes}
        seconds: Dict[str, float] = defaultdict(float)
        for process in processes:
            ticks = process.ticks - before.get((process.pid, process.started), 0)
            if ticks > 0 and not _is_ours(process, by_pid):
                name = "".join(c if c.isprintable() else "?" for c in process.name)
                seconds[name] += ticks / os.sysconf("SC_CLK_TCK")
        return seconds

    def _read(self) -> List[_Process]:
        paths = self._root.glob("/proc/[0-9]*")
        matches = (_STAT.match(self._root.read(f"{path}/stat") or "") for path in paths)
        return [
            _Process(int(pid), name, int(parent), int(user) + int(system), int(started))
            for pid, name, parent, flags, user, system, started in (
                m.groups() for m in matches if m
            )
            if not int(flags) & _KERNEL_THREAD_FLAG
        ]


def _is_ours(process: _Process, by_pid: Dict[int, _Process]) -> bool:
    for _ in by_pid:  # Bounded, since a pid reused during the scan can close a loop.
        if process.pid == os.getpid() or process.name == "jtop":
            return True
        if process.parent not in by_pid:
            break
        process = by_pid[process.parent]
    return False


def thread_cpu_seconds(pid: int, thread: int) -> Optional[float]:
    """Since it started; None once it has ended."""
    match = _STAT.match(LiveRoot().read(f"/proc/{pid}/task/{thread}/stat") or "")
    return sum(map(int, match.group(5, 6))) / os.sysconf("SC_CLK_TCK") if match else None
