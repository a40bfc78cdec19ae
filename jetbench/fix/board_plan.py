"""The board's part of a plan: the power mode, then the clocks."""

import shlex
from typing import List

from jetbench.board.nvpmodel_conf import fastest, needs_reboot
from jetbench.board.power_mode import modes_of
from jetbench.board.root import Root
from jetbench.fix import boot_unit
from jetbench.fix.changes import PIN_AT_BOOT, PIN_CLOCKS, Step, mode_change
from jetbench.record import Record
from jetbench.record.types.board import Board
from jetbench.rules.board.power_mode import active_mode
from jetbench.rules.board.wording import NANO_SUPPLY_CAUTION

BOARD_FIXES = ("power-mode", PIN_CLOCKS.id, PIN_AT_BOOT.id)


def board_steps(record: Record, root: Root, at_boot: bool) -> List[Step]:
    board, found = record.board, {finding.id for finding in record.findings}
    steps = [_mode_step(board)] if "power-mode" in found else []
    if PIN_CLOCKS.id in found:
        note = "" if at_boot else "This lasts until the next boot; --at-boot makes it stay."
        steps.append(Step(PIN_CLOCKS.id, "Pin the clocks", "sudo jetson_clocks", PIN_CLOCKS, note))
    if at_boot and board["is_jetson"] and not root.exists(boot_unit.UNIT):
        steps.append(_boot_step())
    if board["in_container"]:
        steps = [step._replace(change=None, where="host") for step in steps]
    return steps


def with_supply_caution(board: Board, steps: List[Step]) -> List[Step]:
    """Said once, at the first step that raises a Nano's draw."""
    if board.get("family") != "nano" or not steps or steps[0].id not in BOARD_FIXES:
        return steps
    return [steps[0]._replace(note=f"{steps[0].note}\n{NANO_SUPPLY_CAUTION}".strip()), *steps[1:]]


def _mode_step(board: Board) -> Step:
    if not (board.get("power_modes") and board.get("power_mode")):
        note = "The modes cannot be read from here. On the host, `jetbench fix` names the fastest."
        return Step("power-mode", "Switch to the fastest mode", "sudo nvpmodel -m ID", None, note)
    active, best = active_mode(board), fastest(modes_of(board))
    summary, command = f"Switch from {active.name} to {best.name}", f"sudo nvpmodel -m {best.id}"
    if needs_reboot(active, best):
        note = (
            "This needs a reboot, which jetbench never does. Run it yourself, answer YES, and pin "
            f"the clocks afterwards. The way back is `sudo nvpmodel -m {active.id}`."
        )
        return Step("power-mode", summary, command, None, note, needs_reboot=True)
    if board.get("clocks_pinned"):
        summary, command = (
            summary + ", and pin the clocks again",
            command + " && sudo jetson_clocks",
        )
    return Step("power-mode", summary, command, mode_change(best.id))


def _boot_step() -> Step:
    lines = " ".join(map(shlex.quote, boot_unit.unit_text("/usr/bin/jetson_clocks").splitlines()))
    command = (
        f"printf '%s\\n' {lines} | sudo tee {boot_unit.UNIT} && "
        f"sudo ln -s {boot_unit.UNIT} {boot_unit.LINK}"
    )
    return Step(PIN_AT_BOOT.id, "Pin the clocks a minute after each boot", command, PIN_AT_BOOT)
