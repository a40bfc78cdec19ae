"""Latency against energy, for each power mode."""

from typing import Dict, List, Sequence

from jetbench.board.power_mode import modes_of
from jetbench.compat import Literal
from jetbench.record import Record, kind_of, quantity
from jetbench.record.types.details import TriedMode
from jetbench.report.blocks import Block, Table, Text
from jetbench.rules.board.modes import caution

_FIGURES: Sequence[Literal["latency_p50_ms", "energy_per_call_mj", "power_mw"]]
_FIGURES = ("latency_p50_ms", "energy_per_call_mj", "power_mw")


def power_modes_blocks(record: Record) -> List[Block]:
    modes = record.details.get("power_modes")
    if not modes:
        return []
    rows = [
        [
            f"{mode['name']} ({mode['id']})",
            *(quantity(name, mode.get(name)) for name in _FIGURES),
            "chosen" if mode["chosen"] else mode["status"] * (mode["status"] != "ok"),
        ]
        for mode in modes
    ]
    header = ["Mode", *(kind_of(name).heading for name in _FIGURES), ""]
    return [Text(_answer(record)), Table(header, rows), *_reasons(modes)]


def power_modes_table(record: Record) -> List[Block]:
    return power_modes_blocks(record)[1:]


def _reasons(modes: Sequence[TriedMode]) -> List[Block]:
    names_by_reason: Dict[str, List[str]] = {}
    for mode in (each for each in modes if each["status"] != "ok"):
        names_by_reason.setdefault(f"{mode['status']}: {mode['reason']}", []).append(mode["name"])
    lines = [f"{', '.join(names)} {reason}" for reason, names in names_by_reason.items()]
    return [Text("\n".join(lines))] if lines else []


def _answer(record: Record) -> str:
    modes, limit = record.details["power_modes"], record.details.get("max_latency_ms")
    within = f" within {limit:g} ms" if limit else ""
    chosen = next((mode for mode in modes if mode["chosen"]), None)
    if chosen is None:
        return f"No power mode ran the model{within}. The board is as it was."
    latency, energy = (quantity(name, chosen[name]) for name in _FIGURES[:2])
    if all(mode["energy_per_call_mj"] is not None for mode in modes if mode["status"] == "ok"):
        verdict = f"is the most frugal mode{within}: {latency} and {energy} a call."
    else:
        verdict = (
            f"has the lowest clocks of the modes that ran the model{within}: {latency} a call. "
            "Energy could not be measured, so it may not be the most frugal."
        )
    risks = [caution(record.board, m) for m in modes_of(record.board) if m.id == chosen["id"]]
    return (
        f"{chosen['name']} {verdict}\nThe board is as it was. To switch:\n"
        f"    sudo nvpmodel -m {chosen['id']}\n{''.join(risks)}"
    ).strip()
