"""The power modes in nvpmodel.conf, and which of them is the fastest."""

import math
import re
from typing import Dict, List, NamedTuple, Optional, Sequence, Tuple

Settings = Dict[Tuple[str, str], int]  # By parameter and argument.

_NUMBER = re.compile(r"-?[0-9]{1,12}")
_UNCAPPED_GPU_HZ = 2**31 - 1  # What nvpmodel writes for -1.
_FEWEST_TPCS = 4  # Xavier's. Orin's eight show in the width of its masks.


class PowerMode(NamedTuple):
    """A clock of None is uncapped."""

    id: int
    name: str
    cores: int
    cpu_max_khz: Optional[int]
    gpu_max_hz: Optional[int]
    emc_max_hz: Optional[int]
    gating_masks: Dict[str, int]  # A set bit turns a part of the GPU off.


def parse_modes(text: str) -> List[PowerMode]:
    blocks: Dict[int, Tuple[str, Settings]] = {}
    settings: Settings = {}
    for line in text.splitlines():
        statement = line.partition("#")[0].strip()
        words = statement.strip("<>").split()
        if statement.startswith("<"):
            settings = {}
            header = dict(word.split("=", 1) for word in words if "=" in word)
            if words[:1] == ["POWER_MODEL"] and _NUMBER.fullmatch(header.get("ID", "")):
                blocks[int(header["ID"])] = (header.get("NAME", "unnamed"), settings)
        elif len(words) >= 3 and _NUMBER.fullmatch(words[2]):
            settings[words[0], words[1]] = int(words[2])
    return [_mode(number, name, settings) for number, (name, settings) in blocks.items()]


def speeds(modes: Sequence[PowerMode]) -> Dict[int, Tuple[float, ...]]:
    """A sort key for each id: the GPU's clock times its active units, then memory, then CPU."""
    masks = {mode.id: max(mode.gating_masks.get("TPC_PG_MASK", 0), 0) for mode in modes}
    tpcs = max([_FEWEST_TPCS, *(mask.bit_length() for mask in masks.values())])
    return {
        mode.id: (
            (mode.gpu_max_hz or _UNCAPPED_GPU_HZ) * (tpcs - bin(masks[mode.id]).count("1")),
            mode.emc_max_hz or math.inf,
            mode.cores * (mode.cpu_max_khz or math.inf),
            mode.cores,
        )
        for mode in modes
    }


def fastest(modes: Sequence[PowerMode]) -> PowerMode:
    speed = speeds(modes)
    return max(modes, key=lambda mode: (speed[mode.id], "MAXN" in mode.name))


def needs_reboot(active: PowerMode, target: PowerMode) -> bool:
    """The GPU cannot change which of its parts are powered once it has started."""
    return any(
        active.gating_masks.get(name, 0) != mask for name, mask in target.gating_masks.items()
    )


def _mode(number: int, name: str, settings: Settings) -> PowerMode:
    online = {core for (kind, core), value in settings.items() if kind == "CPU_ONLINE" and value}
    caps = {kind: value for (kind, argument), value in settings.items() if argument == "MAX_FREQ"}
    clusters = [cap for kind, cap in caps.items() if kind.startswith("CPU_")]
    return PowerMode(
        id=number,
        name=name,
        cores=len(online | {"CORE_0"}),  # Core 0 cannot go offline, so TX2's modes leave it out.
        cpu_max_khz=max(clusters) if clusters and min(clusters) > 0 else None,
        gpu_max_hz=max(caps.get("GPU", 0), 0) or None,
        emc_max_hz=max(caps.get("EMC", 0), 0) or None,
        gating_masks={
            name: mask for (_, name), mask in settings.items() if name.endswith("PG_MASK")
        },
    )
