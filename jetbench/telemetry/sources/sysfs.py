"""Samples straight from the kernel's files."""

import re
import time
from typing import Dict, List, Optional, Tuple

from jetbench.board.sensors import clocks, gpu, rails, thermal
from jetbench.telemetry.sample import Sample
from jetbench.telemetry.sources.source import Reading, Source

# The GPU's files appear only when it first powers up, and cores come and go.
_SEARCH_EVERY_S = 2.0
_MEMORY = re.compile(r"^(MemTotal|MemAvailable): +(\d+) kB", re.MULTILINE)
_CORE_TICKS = re.compile(r"^cpu(\d+)((?: \d+){7})", re.MULTILINE)


class Sysfs(Source):
    name = "sysfs"
    interval_s = 0.1

    def start(self) -> List[Reading]:
        self._ticks: Dict[str, Tuple[int, int]] = {}
        self._zones: Dict[str, str] = {}
        self._rails: Dict[str, rails.Rail] = {}
        self._load_file: Optional[str] = None
        self._devfreq: Optional[str] = None
        self._emc_file = clocks.find_emc_rate_file(self.root)
        self._search()
        return self.poll()

    def poll(self) -> List[Reading]:
        root, now = self.root, time.monotonic()
        if now - self._searched > _SEARCH_EVERY_S:
            self._search()
        sample = Sample(
            gpu_load_pct=gpu.read_load_pct(root, self._load_file) if self._load_file else None,
            gpu_clock_mhz=self._mhz(self._devfreq and f"{self._devfreq}/cur_freq"),
            cpu_loads_pct=self._cpu_loads(),
            cpu_clocks_mhz=clocks.read_cpu_clocks_mhz(root, self._cpu_clock_files),
            emc_clock_mhz=self._mhz(self._emc_file),
            ram_used_mib=self._ram_used_mib(),
            rails_mw=rails.read_rails(root, self._rails),
            temperatures_c=thermal.read_zones(root, self._zones),
        )
        return [(now, sample)]

    def why_missing(self, metric: str) -> str:
        if metric == "power_mw":
            return self._why_no_power()
        if metric == "gpu_load_pct" and self._load_file:
            return self.root.why_unreadable(self._load_file)
        if metric == "emc_clock_mhz":
            return "only a Jetson has it, and before Thor only root can read it"
        return "sysfs has no readable file for it"

    def _why_no_power(self) -> str:
        for rail in self._rails.values():
            for path in rail.files:
                if self.root.read_int(path) is None:
                    return f"{self.root.why_unreadable(path)}; a jtop service can read it as root"
        names = ", ".join(sorted(rails.find_rails(self.root)))
        if names:
            return f"the rails found ({names}) do not make up the board's total"
        return "no power rails were found; before JetPack 6 it may take root or a jtop service"

    def _search(self) -> None:
        root = self.root
        self._searched = time.monotonic()
        self._cpu_clock_files = clocks.find_cpu_clock_files(root)
        self._devfreq = self._devfreq or gpu.gpu_devfreq(root)
        self._load_file = self._load_file or gpu.find_load_file(root)
        self._zones = self._zones or thermal.find_zones(root)
        if not self._rails:  # Each read is an I2C transfer, so only the total's parts are read.
            found = rails.find_rails(root)
            self._rails = {name: found[name] for name in rails.rails_of_total(found)}

    def _mhz(self, path: Optional[str]) -> Optional[float]:
        hertz = self.root.read_int(path) if path else None
        return None if hertz is None else hertz / 1e6

    def _ram_used_mib(self) -> Optional[float]:
        kib = dict(_MEMORY.findall(self.root.read("/proc/meminfo") or "", 0, 200))
        return (int(kib["MemTotal"]) - int(kib["MemAvailable"])) / 1024 if len(kib) == 2 else None

    def _cpu_loads(self) -> List[float]:
        loads = []
        for core, numbers in _CORE_TICKS.findall(self.root.read("/proc/stat") or ""):
            ticks = list(map(int, numbers.split()))
            total, idle = sum(ticks), ticks[3] + ticks[4]  # Waiting for a disk is idle.
            total_before, idle_before = self._ticks.get(core, (total, idle))
            if total > total_before:
                idle_share = (idle - idle_before) / (total - total_before)
                loads.append(100 * min(1.0, max(0.0, 1 - idle_share)))
            self._ticks[core] = total, idle
        return loads
