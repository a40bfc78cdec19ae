"""Times a model in each power mode that needs no reboot."""

import logging
from typing import Dict, Optional

from jetbench.board.nvpmodel_conf import PowerMode, needs_reboot, speeds
from jetbench.board.power_mode import modes_of
from jetbench.causes import finding
from jetbench.errors import InputError
from jetbench.fix.gains import measured
from jetbench.fix.hold import CannotHold, hold, known_active_mode, require_changeable
from jetbench.measure.context import Context
from jetbench.measure.measurement import Subject
from jetbench.models import ModelFile
from jetbench.record import Facts, Record, Result
from jetbench.rules.board.wording import NANO_SUPPLY_CAUTION
from jetbench.tune.power_modes_choice import choose_mode


def sweep_power_modes(
    context: Context, model: ModelFile, max_latency_ms: Optional[float]
) -> Record:
    """Clocks stay as they are, pinned or not. Ctrl-C keeps the modes that have been measured."""
    if len(context.settings.batches) > 1:
        raise InputError("Power modes are compared at one batch size. Give --batch one number.")
    record = context.new_record("tune", model)
    board = record.board
    require_changeable(context.root, board)
    active, speed = known_active_mode(board), speeds(modes_of(board))
    modes = sorted(modes_of(board), key=lambda mode: speed[mode.id])
    reasons = {mode.id: "it needs a reboot" for mode in modes if needs_reboot(active, mode)}
    if board.get("family") == "nano" and active != modes[-1]:
        logging.getLogger(__name__).warning(NANO_SUPPLY_CAUTION)  # Now, not in a report after it.

    subjects: Dict[int, Subject] = {}
    try:
        for mode in (mode for mode in modes if mode.id not in reasons):
            try:
                subjects[mode.id] = _measured_in(mode, context, model, record.stack)
            except CannotHold as reason:
                reasons[mode.id] = str(reason)
    except KeyboardInterrupt:
        record.details["interrupted"] = True

    results = {number: subject.results()[0] for number, subject in subjects.items()}
    rows = [_row(mode, results.get(mode.id), reasons.get(mode.id)) for mode in modes]
    chosen = choose_mode(rows, max_latency_ms)
    for row in rows:
        row["chosen"] = row is chosen
        if row["id"] in results:
            result = results[row["id"]]
            result.details["power_mode"] = {"id": row["id"], "name": row["name"]}
            record.results.insert(0 if row is chosen else len(record.results), result)
    record.details.update(power_modes=rows, max_latency_ms=max_latency_ms)
    latencies = [row["latency_p50_ms"] for row in rows if row["status"] == "ok"]
    if latencies and not chosen and "no-mode-meets-latency" not in context.silence:
        evidence = f"The limit is {max_latency_ms:g} ms, and the best is {min(latencies):.3g} ms."
        record.findings = [finding("no-mode-meets-latency", evidence)]
    return record


def _measured_in(mode: PowerMode, context: Context, model: ModelFile, stack: Facts) -> Subject:
    # Telemetry starts anew in each mode, since the mode decides which cores there are to sample.
    with hold(context.root, mode.id, pin_clocks=False), context.bench() as bench:
        return measured(bench, model, context.settings, stack, mode.name, with_calls=True)


def _row(mode: PowerMode, result: Optional[Result], why_not: Optional[str]) -> Facts:
    figures = ("latency_p50_ms", "energy_per_call_mj", "power_mw")
    return {
        "id": mode.id,
        "name": mode.name,
        "status": result.status if result else "skipped",
        "reason": result.reason if result else why_not or "the run was interrupted",
        **{name: result.value(name) if result else None for name in figures},
    }
