"""Carries out a plan, or takes back what earlier ones did."""

from typing import Callable, Collection, List, Sequence

from jetbench.fix.board_state import RebootNeeded
from jetbench.fix.changes import Step, make, undo, unfinished
from jetbench.fix.journal import HELD, Entry, open_journal
from jetbench.fix.plan import with_same_cure
from jetbench.fix.privileges import as_root, as_user
from jetbench.fix.signals import endings_raised
from jetbench.fix.tools import ChangeFailed
from jetbench.record.types.details import PlannedStep


def apply_steps(
    steps: Sequence[Step], before_each: Callable[[Step], None], after_each: Callable[[Step], None]
) -> List[PlannedStep]:
    """The plan, with how each step ended. A failed step is rolled back, and the rest go on."""
    outcomes = [step.to_dict() for step in steps]
    with as_root(), endings_raised(), open_journal() as journal:
        for step, outcome in zip(steps, outcomes):
            if step.change is None:
                continue
            before_each(step)
            try:
                make(journal, step.change)
            except RebootNeeded as reason:
                outcome.update({"status": "manual", "needs_reboot": True, "note": str(reason)})
            except ChangeFailed as reason:
                outcome.update({"status": "failed", "reason": str(reason)})
            else:
                outcome["status"] = "applied"
                with as_user():
                    after_each(step)
    return outcomes


def undo_unfinished() -> None:
    with as_root(), open_journal() as journal:
        undo(journal, unfinished(journal))


def undo_fixes(ids: Collection[str]) -> List[Entry]:
    with as_root(), open_journal() as journal:
        entries = to_undo(journal.entries, ids)
        undo(journal, entries)
    return entries


def to_undo(entries: Sequence[Entry], ids: Collection[str]) -> List[Entry]:
    """A later change of the same kind builds on an earlier one, so it goes with it.

    After a killed run or tune, only its hold goes: the user did not ask to lose their fixes.
    """
    if not ids:
        return [entry for entry in entries if entry.state == HELD] or list(entries)
    chosen: List[Entry] = []
    for entry in entries:
        if entry.id in with_same_cure(ids) or any(entry.kind == each.kind for each in chosen):
            chosen.append(entry)
    return chosen
