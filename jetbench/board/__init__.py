"""The Jetson: identity, power modes, clocks, heat, rails, memory."""

from typing import Any, Callable, Dict, cast

from jetbench.board import clocks, container, gpu_access, health, memory, power_mode, storage
from jetbench.board.identity import read_identity
from jetbench.board.release import read_release
from jetbench.board.root import Root, Unreadable
from jetbench.board.sensors import thermal
from jetbench.compat import Json
from jetbench.record.types.board import Board

# A reader gets the facts above its own. It returns None if the board has no such thing.
Readers = Dict[str, Callable[[Root, Board], Any]]

_ANY_MACHINE: Readers = {"memory": memory.read_memory}
_JETSON: Readers = {
    "power_modes": power_mode.read_modes,
    "fastest_power_mode": power_mode.read_fastest,
    "power_mode": power_mode.read_active,
    "clocks": clocks.read_clocks,
    "clocks_pinned": clocks.read_pinned,
    "temperatures_c": health.read_temperatures,
    "throttlers": lambda root, _: thermal.active_throttlers(root),
    "throttle_temp_c": health.read_throttle_temp,
    "over_current_events": health.read_over_current,
    "input_voltage_mv": health.read_input_voltage,
    "uptime_s": health.read_uptime,
    "swap": memory.read_swap,
    "oom_kills": memory.read_oom_kills,
    "system_drive": storage.read_system_drive,
    "disk": storage.read_disk,
    "gpu_nodes": gpu_access.read_nodes,
    "gpu_driver_bytes": gpu_access.read_driver_size,
    "docker": container.read_docker,
}


def read_board(root: Root) -> Board:
    """What can be read without root. Why a fact is absent is under `unknown`."""
    in_container = container.in_container(root)
    facts = {**read_identity(root, in_container), "in_container": in_container}
    unknown: Dict[str, str] = {}
    if facts["is_jetson"]:
        facts.update(read_release(root, in_container))
        unknown = _why_unidentified(facts)
    facts["unknown"] = unknown
    for name, read in {**_ANY_MACHINE, **(_JETSON if facts["is_jetson"] else {})}.items():
        try:
            facts[name] = read(root, cast(Board, facts))
        except Unreadable as reason:
            unknown[name] = str(reason)
    return cast(Board, {name: value for name, value in facts.items() if value is not None})


def _why_unidentified(facts: Json) -> Dict[str, str]:
    module = "the device tree is missing or names no known module"
    release = "neither /etc/nv_tegra_release nor the nvidia-l4t-core package gives the release"
    if facts["in_container"]:
        module = "the container hides the device tree"
        release = "the container hides the host's L4T release"
    reasons = {
        **dict.fromkeys(("family", "soc", "compute_capability"), module),
        **dict.fromkeys(("l4t", "jetpack", "jetpack_major"), release),
    }
    return {name: reason for name, reason in reasons.items() if facts.get(name) is None}
