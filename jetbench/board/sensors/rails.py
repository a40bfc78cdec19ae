"""Power rails, which of them make the board's total, and over-current counters."""

import posixpath
import re
from typing import Collection, Dict, List, NamedTuple, Optional, Tuple

from jetbench.board.root import Root

# Each entry adds up to the whole board; the first that a board has in full is used.
_TOTALS = (
    ("VIN",),  # Thor. Its other rails add up to well under this.
    ("VDD_IN",),  # TX2, Xavier NX, Orin NX, Orin Nano.
    ("POM_5V_IN",),  # Nano.
    ("VDD_GPU_SOC", "VDD_CPU_CV", "VIN_SYS_5V0"),  # AGX Orin. VDDQ is fed by VIN_SYS_5V0.
    ("GPU", "CPU", "SOC", "CV", "VDDRQ", "SYS5V"),  # AGX Xavier.
)
# One chip shows under several of these; a copy of /sys may have kept any one.
_I2C_DEVICES = ("/sys/bus/i2c/drivers/ina*/*-*", "/sys/bus/i2c/devices/*")
_HWMON_CLASS = "/sys/class/hwmon/hwmon*"
_OVER_CURRENT_HWMON = (_HWMON_CLASS, "/sys/devices/platform/soctherm-oc-event/hwmon/hwmon*")


class Rail(NamedTuple):
    """The product of these files, times the scale, is milliwatts."""

    files: Tuple[str, ...]
    scale: float


def rails_of_total(names: Collection[str]) -> Tuple[str, ...]:
    """Those of these rails that add up to the board's power; none if some are missing."""
    return next((parts for parts in _TOTALS if all(part in names for part in parts)), ())


def total_power_mw(rails: Dict[str, float]) -> Optional[float]:
    parts = rails_of_total(rails)
    return sum(rails[part] for part in parts) if parts else None


def find_rails(root: Root) -> Dict[str, Rail]:
    found: Dict[str, Rail] = {}
    for folder in _folders(root, _HWMON_CLASS, *(f"{d}/hwmon/hwmon*" for d in _I2C_DEVICES)):
        found = {**_hwmon_rails(root, folder), **found}
    for folder in _folders(root, *(f"{device}/iio?device*" for device in _I2C_DEVICES)):
        found = {**_iio_rails(root, folder), **found}
    return {name: rail for name, rail in found.items() if name not in ("", "NC")}


def read_rails(root: Root, rails: Dict[str, Rail]) -> Dict[str, float]:
    """Milliwatts of each rail that can be read."""
    powers = {}
    for name, rail in rails.items():
        power = rail.scale
        for path in rail.files:
            factor = root.read_int(path)
            if factor is None:
                break
            power *= factor
        else:
            powers[name] = power
    return powers


def find_over_current_counters(root: Root) -> Dict[str, str]:
    """The file of each counter (`oc1`, `oc2` ...). The Nano and TX2 have none."""
    return {
        posixpath.basename(path).partition("_")[0]: path
        for folder in _folders(root, *_OVER_CURRENT_HWMON)
        if root.read(f"{folder}/name") == "soctherm_oc"
        for path in root.glob(f"{folder}/oc*_cnt")
    }


def read_counters(root: Root, counters: Dict[str, str]) -> Dict[str, int]:
    counts = {name: root.read_int(path) for name, path in counters.items()}
    return {name: count for name, count in counts.items() if count is not None}


def over_current_counts(root: Root) -> Dict[str, int]:
    """Events since boot, by counter."""
    return read_counters(root, find_over_current_counters(root))


def _folders(root: Root, *patterns: str) -> List[str]:
    return [folder for pattern in patterns for folder in root.glob(pattern)]


def _hwmon_rails(root: Root, folder: str) -> Dict[str, Rail]:
    """JetPack 5 and later."""
    if root.read(f"{folder}/name") == "ina238":  # Thor's input monitor, in microwatts.
        return {root.read(f"{folder}/label") or "VIN": Rail((f"{folder}/power1_input",), 0.001)}
    return {
        root.read(path) or "": Rail((f"{folder}/in{n}_input", f"{folder}/curr{n}_input"), 0.001)
        for path in root.glob(f"{folder}/in[123]_label")  # The higher ones are shunt voltages.
        for n in re.findall(r"in(\d)_label$", path)
        if root.exists(f"{folder}/curr{n}_input")
    }


def _iio_rails(root: Root, folder: str) -> Dict[str, Rail]:
    """JetPack 4."""
    return {
        root.read(path) or "": Rail((f"{folder}/in_power{path[-1]}_input",), 1.0)
        for path in root.glob(f"{folder}/rail_name_[012]")
    }
