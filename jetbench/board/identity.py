"""Which Jetson this is: by its device tree, or by what sysfs shows where that is hidden."""

import re
from typing import Optional

from jetbench.board.memory import meminfo_mib
from jetbench.board.release import KERNEL, installed_l4t
from jetbench.board.root import Root
from jetbench.board.sensors.clocks import present_cores
from jetbench.compat import Json

_DEVICE_TREES = ("/proc/device-tree", "/sys/firmware/devicetree/base")
MODEL_FILES = (
    *(f"{tree}/model" for tree in _DEVICE_TREES),
    "/tmp/nv_jetson_model",  # jetson-containers mounts a copy here.
    "/sys/devices/soc0/machine",
)

# A family's name, its SoC, and how `compatible` or else `model` gives it away.
_FAMILIES = {
    "nano": ("Jetson Nano", "tegra210", "p3448|jetson-nano", "Jetson Nano"),
    "tx1": ("Jetson TX1", "tegra210", "p2180|jetson-cv", r"\bTX1"),
    "tx2": ("Jetson TX2", "tegra186", "tegra186", r"\bTX2|^quill$|^lanai"),
    "xavier-nx": ("Jetson Xavier NX", "tegra194", "p3668", "Xavier NX"),
    "agx-xavier": ("Jetson AGX Xavier", "tegra194", "p2888|galen", "AGX Xavier|^Jetson-AGX$"),
    "orin-nano": ("Jetson Orin Nano", "tegra234", "p3767-000[345]", "Orin Nano"),
    "orin-nx": ("Jetson Orin NX", "tegra234", "p3767-000[012]", "Orin NX"),
    "agx-orin": ("Jetson AGX Orin", "tegra234", "p3701", "AGX Orin"),
    "thor": ("Jetson Thor", "tegra264", "tegra264", r"\bThor\b"),
}
# A SoC's name, its compute capability, its fused chip id and its GPU's names in sysfs.
_SOCS = {
    "tegra210": ("Nano or TX1", "5.3", 0x21, ("57000000.gpu",)),
    "tegra186": ("TX2", "6.2", 0x18, ("17000000.gp10b",)),
    "tegra194": ("Xavier", "7.2", 0x19, ("17000000.gv11b",)),
    "tegra234": ("Orin", "8.7", 0x23, ("17000000.ga10b", "17000000.gpu")),
    "tegra264": ("Thor", "11.0", 0x26, ("gpu-gpc-0",)),
}
_GPU_FOLDERS = ("/sys/class/devfreq", "/sys/devices", "/sys/devices/platform")
_LARGEST_ORIN_NX_MIB = 16 * 1024


def read_identity(root: Root, in_container: bool) -> Json:
    compatible = _first_line(root, *(f"{tree}/compatible" for tree in _DEVICE_TREES))
    model = _first_line(root, *MODEL_FILES)
    named = re.search(r"nvidia,(tegra\d{3})", compatible)
    soc = named.group(1) if named else _soc_from_sysfs(root)
    if not (soc or re.search("jetson", model, re.I) or _runs_l4t(root, in_container)):
        return {"is_jetson": False}

    family = _named_family(soc, compatible, model) or _family_by_size(root, soc)
    soc = soc or (_FAMILIES[family][1] if family else None)
    soc_name, capability = _SOCS[soc][:2] if soc in _SOCS else (soc or "", None)
    name = _FAMILIES[family][0] if family else f"Jetson {soc_name}".strip()
    variant = " NX" if "p3636" in compatible else " Super" if "-super" in compatible else ""
    return {
        "is_jetson": True,
        "name": name + variant,
        "model": model or None,
        "family": family,
        "soc": soc,
        "compute_capability": capability,
    }


def _first_line(root: Root, *paths: str) -> str:
    """The first of these files that has text, on one line. The device tree separates by NUL."""
    text = next(filter(None, map(root.read, paths)), "")
    return " ".join(text.replace("\0", " ").split())


def _soc_from_sysfs(root: Root) -> Optional[str]:
    chip_id = root.read_int("/sys/module/tegra_fuse/parameters/tegra_chip_id")
    for soc, (_, _, fused_id, gpu_names) in _SOCS.items():
        paths = (f"{folder}/{gpu}" for folder in _GPU_FOLDERS for gpu in gpu_names)
        if chip_id == fused_id or any(map(root.exists, paths)):
            return soc
    return None


def _runs_l4t(root: Root, in_container: bool) -> bool:
    kernel = root.read(KERNEL)
    if "tegra" in (kernel or "") or root.exists("/dev/nvmap"):
        return True
    # An L4T image also runs on a desktop, under emulation.
    return not (in_container and kernel) and installed_l4t(root) is not None


def _named_family(soc: Optional[str], compatible: str, model: str) -> Optional[str]:
    """The module's part number comes first: a carrier's `model` may name another module."""
    fitting = {family: row for family, row in _FAMILIES.items() if soc in (None, row[1])}
    by_part = [family for family, row in fitting.items() if re.search(row[2], compatible)]
    by_model = [family for family, row in fitting.items() if re.search(row[3], model, re.I)]
    return next(iter(by_part + by_model), None)


def _family_by_size(root: Root, soc: Optional[str]) -> Optional[str]:
    """An Orin Nano and an Orin NX 8GB have the same cores and memory, so they stay unnamed."""
    cores = len(present_cores(root))
    if soc == "tegra194":
        return {6: "xavier-nx", 8: "agx-xavier"}.get(cores)
    if soc == "tegra234":
        memory_mib = meminfo_mib(root).get("MemTotal")
        if cores == 12 or (memory_mib or 0) > _LARGEST_ORIN_NX_MIB:
            return "agx-orin"
        return "orin-nx" if cores == 8 and memory_mib else None
    # The TX1 shares the Nano's SoC and its limits, and is far rarer.
    return {"tegra210": "nano", "tegra186": "tx2", "tegra264": "thor"}.get(soc or "")
