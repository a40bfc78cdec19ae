"""Reads a line of tegrastats, as any board from L4T 28 to 39 prints it."""

import re
from typing import Optional, Tuple

from jetbench.board.sensors.thermal import real_temperatures
from jetbench.telemetry.sample import Sample

__all__ = ["Sample", "parse_line"]

# Every repeat is bounded, so that a long line of junk costs linear time.
_RAM = re.compile(r"\bRAM (\d{1,9})/(\d{1,9})MB")
_SWAP = re.compile(r"\bSWAP (\d{1,9})/(\d{1,9})MB")
_CPU = re.compile(r"\bCPU \[([^\]]{1,2000})\](?:@(\d{1,5}))?")  # Old releases share one clock.
_CORE = re.compile(r"(\d{1,3})%(?:@(\d{1,5}))?")
# The look-ahead keeps a line that was cut inside a number from giving a smaller one.
_GPU = re.compile(r"\bGR3D(?:_FREQ)? (?:(\d{1,3})%)?(?:@\[?([\d,]{1,60})(?=[\] ]))?")
_EMC = re.compile(r"\bEMC(?:_FREQ)? (?:\d{1,3}%)?@(\d{1,5}) ")
_TEMPERATURE = re.compile(r" ([A-Za-z][\w-]{0,30})@(-?\d{1,3}(?:\.\d{1,6})?)C")
_RAIL = re.compile(r" ([A-Z]\w{0,30}) (\d{1,7})(?:mW)?/\d{1,7}(?![\dkM])")


def parse_line(text: str) -> Optional[Sample]:
    """The sample in a line, whatever prefix a logger gave it; None if it holds none."""
    ram = _RAM.search(text)
    cpu = ram and _CPU.search(text, ram.end())
    if not ram or not cpu:
        return None
    swap = _SWAP.search(text, ram.end())
    cores = _CORE.findall(cpu.group(1))
    clocks = [clock or cpu.group(2) for _, clock in cores]
    rest = text[cpu.end() :]
    gpu_load, gpu_clock = _gpu(rest)
    emc = _EMC.search(rest)
    return Sample(
        gpu_load_pct=gpu_load,
        gpu_clock_mhz=gpu_clock,
        cpu_loads_pct=[float(load) for load, _ in cores],
        cpu_clocks_mhz=[float(clock) for clock in clocks if clock],
        emc_clock_mhz=float(emc.group(1)) if emc else None,
        ram_used_mib=float(ram.group(1)),
        ram_total_mib=float(ram.group(2)),
        swap_used_mib=float(swap.group(1)) if swap else None,
        swap_total_mib=float(swap.group(2)) if swap else None,
        rails_mw={name: float(now) for name, now in _RAIL.findall(rest) if name != "NC"},
        temperatures_c=real_temperatures({n: float(c) for n, c in _TEMPERATURE.findall(rest)}),
    )


def _gpu(text: str) -> Tuple[Optional[float], Optional[float]]:
    """Load and clock. Orin and Thor list a clock for each cluster; one that is off reads 0."""
    found = _GPU.search(text)
    load, clocks = found.groups() if found else (None, None)
    each = [float(clock) for clock in (clocks or "").split(",") if clock]
    return float(load) if load else None, max(each, default=None)
