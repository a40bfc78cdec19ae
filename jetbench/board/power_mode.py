"""The board's nvpmodel modes, and the one in force."""

import re
from typing import List, Optional

from jetbench.board.nvpmodel_conf import PowerMode, fastest, parse_modes
from jetbench.board.root import Root, Unreadable
from jetbench.record import Facts

CONF = "/etc/nvpmodel.conf"
_STATUS = "/var/lib/nvpmodel/status"
_MAX_MODES = 100  # Stock files have at most nine.


def read_modes(root: Root, facts: Facts) -> List[Facts]:
    modes = parse_modes(root.text(CONF))
    if not 0 < len(modes) <= _MAX_MODES:
        raise Unreadable(f"{CONF} has {len(modes)} power modes, where 1 to {_MAX_MODES} belong")
    return [dict(mode._asdict()) for mode in modes]


def modes_of(facts: Facts) -> List[PowerMode]:
    return [PowerMode(**mode) for mode in facts.get("power_modes", [])]


def read_fastest(root: Root, facts: Facts) -> Facts:
    if "power_modes" not in facts:
        raise Unreadable(facts["unknown"]["power_modes"])
    best = fastest(modes_of(facts))
    return {"id": best.id, "name": best.name}


def read_active(root: Root, facts: Facts) -> Facts:
    """The conf's default says nothing here: a chosen mode outlasts a reboot."""
    names = {mode.id: mode.name for mode in modes_of(facts)}
    status = re.search(r"pmode:(\d{1,9})", root.read(_STATUS) or "")
    number = int(status.group(1)) if status else None
    if number in names:
        return {"id": number, "name": names[number]}
    answer = root.run(["nvpmodel", "-q"])
    queried = parse_query(answer or "")
    if queried:
        return queried
    if number is not None:
        return {"id": number, "name": f"mode {number}"}
    tool = "could not be run" if answer is None else "names no mode"
    raise Unreadable(f"{root.why_unreadable(_STATUS)}, and 'nvpmodel -q' {tool}")


def parse_query(text: str) -> Optional[Facts]:
    """The mode in the output of `nvpmodel -q`, whose errors may come between its two lines."""
    found = re.search(
        r"NV Power Mode: *(\S{1,99}) *\r?\n(?:NVPM .{0,300}\n){0,50}(\d{1,9})\s*$", text, re.M
    )
    return {"id": int(found.group(2)), "name": found.group(1)} if found else None
