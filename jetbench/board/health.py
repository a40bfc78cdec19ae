"""Heat and power at this moment, as board."""

import re
from typing import Dict, Optional

from jetbench.board.root import Root, Unreadable
from jetbench.board.sensors import rails, thermal
from jetbench.record.types.board import Board

_NANO_INPUT_RAIL = "POM_5V_IN"


def read_temperatures(root: Root, board: Board) -> Dict[str, float]:
    temperatures = thermal.read_temperatures(root)
    if not temperatures:
        raise Unreadable("no sensor in /sys/class/thermal gives a temperature")
    return temperatures


def read_throttle_temp(root: Root, board: Board) -> float:
    limit = thermal.throttle_temp_c(root, board.get("soc"))
    if limit is None:
        raise Unreadable("the thermal zones show no trip point that throttles")
    return limit


def read_over_current(root: Root, board: Board) -> Dict[str, int]:
    """Since boot."""
    counts = rails.over_current_counts(root)
    if not counts:
        raise Unreadable("sysfs has no over-current counters; look for 'OC ALARM' in dmesg")
    return counts


def read_input_voltage(root: Root, board: Board) -> Optional[int]:
    """Only on a Nano, whose 5 V input leaves little room for a sag."""
    if board.get("family") != "nano":
        return None
    rail = rails.find_rails(root).get(_NANO_INPUT_RAIL)
    millivolts = root.read_int(rail.files[0].replace("in_power", "in_voltage")) if rail else None
    if not millivolts:
        raise Unreadable("the input voltage cannot be read; from L4T 32.6 that needs root")
    return millivolts


def read_uptime(root: Root, board: Board) -> int:
    seconds = re.match(r"\d{1,12}", root.text("/proc/uptime"))
    if not seconds:
        raise Unreadable(root.why_unreadable("/proc/uptime"))
    return int(seconds.group())
