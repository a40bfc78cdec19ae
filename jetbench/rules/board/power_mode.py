"""The power mode, against the fastest that this board's own nvpmodel.conf offers."""

from typing import Optional

from jetbench.board.nvpmodel_conf import PowerMode, fastest, needs_reboot, speeds
from jetbench.board.power_mode import modes_of
from jetbench.causes import finding
from jetbench.record import Record
from jetbench.record.types.board import Board
from jetbench.rules.board.wording import NANO_SUPPLY_CAUTION, mhz, where
from jetbench.rules.registry import SLOWS_CALLS, CannotCheck, Outcome, is_jetson, required, rule


@rule("power-mode", SLOWS_CALLS, when=is_jetson)
def fastest_power_mode(record: Record) -> Outcome:
    """The power mode is the fastest that this board offers."""
    board = record.board
    if "power_modes" in record.details:  # There the mode is the question, not a fault.
        return None
    if not (board.get("power_modes") and board.get("power_mode")):
        return _by_limits_alone(board)
    modes = modes_of(board)
    active, best, speed = active_mode(board), fastest(modes), speeds(modes)
    if speed[active.id] == speed[best.id]:
        return f"{active.name} (mode {active.id}) is this board's fastest"
    evidence = f"Now: {_described(active)}.\nFastest: {_described(best)}."
    if speed[active.id][:2] == speed[best.id][:2] and _has_faster_cores(active, best):
        evidence += "\nThe GPU is as fast in both, and one thread is faster as it is now."
        return finding("power-mode", evidence, fix=_switch(board, active, best), severity="info")
    return finding("power-mode", evidence, fix=_switch(board, active, best))


def active_mode(board: Board) -> PowerMode:
    number = required(board)["power_mode"]["id"]
    required(board)["power_modes"]
    for mode in modes_of(board):
        if mode.id == number:
            return mode
    raise CannotCheck(f"the active mode, {number}, is not in /etc/nvpmodel.conf")


def _by_limits_alone(board: Board) -> Outcome:
    """Every stock board's fastest mode has all cores online and the GPU's top rate."""
    clocks = board.get("clocks", {})
    gpu, limits = clocks.get("gpu", {}), []
    if gpu and gpu["max_hz"] < gpu.get("top_hz", 0) and not board.get("throttlers"):
        limits.append(f"the GPU is limited to {mhz(gpu['max_hz'])} of {mhz(gpu['top_hz'])}")
    if 0 < clocks.get("cores_online", 0) < clocks.get("cores_present", 0):
        limits.append(f"{clocks['cores_online']} of {clocks['cores_present']} cores are online")
    if not limits:
        reason = board["unknown"].get("power_modes") or board["unknown"]["power_mode"]
        hint = "; run the doctor on the host" if board.get("in_container") else ""
        raise CannotCheck(reason + hint)
    fix = (
        f"List the modes{where(board)}, and choose the fastest by its name, not its number:\n"
        "    grep '^< *POWER_MODEL ID=[0-9]' /etc/nvpmodel.conf\n"
        "    sudo nvpmodel -m ID" + _caution(board)
    )
    evidence = f"nvpmodel's files cannot be read, but {' and '.join(limits)}."
    return finding("power-mode", evidence, fix=fix)


def _has_faster_cores(active: PowerMode, best: PowerMode) -> bool:
    if best.cpu_max_khz is None:
        return False
    return active.cpu_max_khz is None or active.cpu_max_khz > best.cpu_max_khz


def _described(mode: PowerMode) -> str:
    cpu_hz = mode.cpu_max_khz * 1000 if mode.cpu_max_khz else None
    caps = f"CPU {_cap(cpu_hz)}, GPU {_cap(mode.gpu_max_hz)}, memory {_cap(mode.emc_max_hz)}"
    return f"{mode.name} (mode {mode.id}), with {mode.cores} cores, {caps}"


def _cap(hertz: Optional[int]) -> str:
    return mhz(hertz) if hertz else "uncapped"


def _switch(board: Board, active: PowerMode, best: PowerMode) -> str:
    if needs_reboot(active, best):
        after = "This change needs a reboot: answer YES when it asks, or nothing changes."
    elif board.get("clocks_pinned"):
        after = "The mode lasts over restarts. Pin the clocks again after the change."
    else:
        after = "The change takes effect at once, and lasts over restarts."
    command = f"    sudo nvpmodel -m {best.id}"
    return f"Switch to {best.name}{where(board)}:\n{command}\n{after}{_caution(board)}"


def _caution(board: Board) -> str:
    return "\n" + NANO_SUPPLY_CAUTION if board.get("family") == "nano" else ""
