"""Whether the clocks are pinned, and whether they are those that the power mode promises."""

from typing import List

from jetbench.board.nvpmodel_conf import PowerMode
from jetbench.board.power_mode import modes_of
from jetbench.causes import finding
from jetbench.record import Record
from jetbench.record.types.board import Board, Clocks
from jetbench.rules.board.power_mode import active_mode
from jetbench.rules.board.wording import NANO_SUPPLY_CAUTION, mhz, where
from jetbench.rules.registry import SLOWS_CALLS, CannotCheck, Outcome, is_jetson, required, rule

# A cap is rounded to a rate that the hardware has, and those lie up to about 12% apart.
_LEAST_SHARE_OF_CAP = 0.85
_SLOWEST_SUPER_GPU_HZ = 1020000000  # The Orin Nano's; without Super it stops at 625 MHz.


@rule("clocks-not-pinned", SLOWS_CALLS, when=is_jetson)
def clocks_pinned(record: Record) -> Outcome:
    """The CPU and GPU clocks are pinned, as jetson_clocks does."""
    board = record.board
    if required(board)["clocks_pinned"]:
        return f"pinned, with the GPU at {mhz(board['clocks']['gpu']['max_hz'])}"
    gpu, cpus = board["clocks"].get("gpu"), board["clocks"].get("cpus", [])
    ranges = [("GPU", gpu["min_hz"], gpu["max_hz"])] if gpu else []
    ranges += [("CPU", cpu["min_khz"] * 1000, cpu["max_khz"] * 1000) for cpu in cpus]
    moving = {part: (low, high) for part, low, high in ranges if low < high}
    evidence = " ".join(
        f"The {part} moves between {mhz(low)} and {mhz(high)}."
        for part, (low, high) in moving.items()
    )
    fix = (
        f"Pin them{where(board)}, after choosing the power mode and again after every boot:\n"
        "    sudo jetson_clocks"
    )
    if board.get("family") == "nano":
        fix += "\n" + NANO_SUPPLY_CAUTION
    return finding("clocks-not-pinned", evidence, fix=fix)


@rule("power-mode-not-applied", SLOWS_CALLS, when=is_jetson)
def power_mode_applied(record: Record) -> Outcome:
    """The board really has the cores and clocks of its power mode."""
    board = record.board
    mode, clocks = active_mode(board), required(board)["clocks"]
    if board.get("throttlers"):
        raise CannotCheck("heat is holding the clocks down; check again when the board is cool")
    slow_gpu = _gpu_shortfall(board, mode)
    shortfalls = slow_gpu + _cpu_shortfalls(clocks, mode)
    if not shortfalls:
        if "gpu" not in clocks:
            raise CannotCheck("sysfs shows no GPU clock limits")
        return f"the limits in force are those of {mode.name}"
    evidence = f"The mode is {mode.name}, but {'; '.join(shortfalls)}."
    return finding("power-mode-not-applied", evidence, fix=_fix(board, mode, bool(slow_gpu)))


def _gpu_shortfall(board: Board, mode: PowerMode) -> List[str]:
    gpu = board["clocks"].get("gpu")
    if not gpu:
        return []
    # The table of rates alone will not do: a board that lacks a mode's rates omits them.
    others = [other.gpu_max_hz for other in modes_of(board) if other.gpu_max_hz]
    floor = _SLOWEST_SUPER_GPU_HZ if mode.name == "MAXN_SUPER" else 0
    uncapped = max([floor, gpu.get("top_hz", 0), *others])
    promised = mode.gpu_max_hz or uncapped
    if gpu["max_hz"] >= max(floor, _LEAST_SHARE_OF_CAP * promised):
        return []
    return [f"the GPU is limited to {mhz(gpu['max_hz'])}, not {mhz(promised)}"]


def _cpu_shortfalls(clocks: Clocks, mode: PowerMode) -> List[str]:
    shortfalls = []
    cores = min(mode.cores, clocks.get("cores_present") or mode.cores)
    if clocks.get("cores_online", cores) < cores:
        shortfalls.append(f"{clocks['cores_online']} cores are online, not {cores}")
    cpus = clocks.get("cpus", [])
    limit_khz = max((cpu["max_khz"] for cpu in cpus), default=0)
    top_khz = max((cpu.get("top_khz", 0) for cpu in cpus), default=0)
    promised_khz = mode.cpu_max_khz or top_khz
    if cpus and limit_khz < _LEAST_SHARE_OF_CAP * promised_khz:
        shortfalls.append(
            f"the CPU is limited to {mhz(limit_khz * 1000)}, not {mhz(promised_khz * 1000)}"
        )
    return shortfalls


def _fix(board: Board, mode: PowerMode, gpu_is_slow: bool) -> str:
    offers_super = any(other.name == "MAXN_SUPER" for other in modes_of(board))
    gpu = board["clocks"].get("gpu", {})
    if gpu_is_slow and offers_super and gpu.get("top_hz", 0) < _SLOWEST_SUPER_GPU_HZ:
        return (
            "The Super clocks come with the board's firmware and device tree, not with "
            "nvpmodel.conf. Flash JetPack 6.2 or later with the Super configuration: on NVIDIA's "
            "carrier, jetson-orin-nano-devkit-super; on another, its maker's Super image."
        )
    return (
        f"Set the mode again{where(board)}, and reboot:\n"
        f"    sudo nvpmodel -m {mode.id}\n"
        "    sudo reboot\n"
        "If the limits stay low, look for a service that lowers them, or that runs "
        "'jetson_clocks --restore' with settings stored in another mode."
    )
