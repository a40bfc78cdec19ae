"""Makes a change so that it can be undone, and undoes it."""

import tarfile
from typing import Any, Callable, Dict, List, NamedTuple, Optional, Sequence, cast

from jetbench.errors import InputError
from jetbench.fix import board_state, boot_unit, saved_files
from jetbench.fix.invocation import sudo_fix
from jetbench.fix.journal import APPLIED, CHANGING, Entry, Journal
from jetbench.fix.signals import endings_deferred
from jetbench.fix.tools import ChangeFailed
from jetbench.record.types.details import PlannedStep

_RESTORERS: Dict[str, Callable[[Any], None]] = {
    "board": board_state.restore,
    "boot": boot_unit.restore,
    "files": saved_files.restore,
}
_FAILURES = (ChangeFailed, InputError, OSError, tarfile.TarError)


class UndoFailed(InputError):
    """The journal still has the entry, so the undo can be tried again."""


class Change(NamedTuple):
    id: str
    kind: str
    capture: Callable[[], object]  # The state before, as that kind's restorer takes it.
    make: Callable[[], None]  # Also reads it back.


def mode_change(mode: int) -> Change:
    return Change("power-mode", "board", board_state.capture, lambda: board_state.set_mode(mode))


PIN_CLOCKS = Change("clocks-not-pinned", "board", board_state.capture, board_state.pin_clocks)
PIN_AT_BOOT = Change("clocks-at-boot", "boot", boot_unit.capture, boot_unit.install)


def make(journal: Journal, change: Change, state: str = APPLIED) -> None:
    """All or nothing: on ChangeFailed or an interrupt, the earlier state is back."""
    earlier = journal.entries
    try:
        try:
            entry = Entry(change.id, change.kind, state, change.capture())
            journal.save([*earlier, entry._replace(state=CHANGING) if state == APPLIED else entry])
            change.make()
            journal.save([*earlier, entry])
        except ChangeFailed:
            raise
        except _FAILURES as error:
            raise ChangeFailed(f"{str(error).rstrip('.')}.") from error
    except BaseException:
        undo(journal, journal.entries[len(earlier) :])
        raise


def undo(journal: Journal, entries: Sequence[Entry]) -> None:
    """Newest first. One that fails stays, with the older ones of its kind, which build on it."""
    failures: List[str] = []
    stuck: List[str] = []
    with endings_deferred():
        for entry in reversed(entries):
            if entry.kind in stuck:
                continue
            try:
                _undo_one(journal, entry)
            except _FAILURES as error:
                stuck.append(entry.kind)
                failures.append(f"{entry.id} could not be put back. {error}")
    if failures:
        again = f"The journal keeps the earlier state. To try again: {sudo_fix('--undo')}"
        raise UndoFailed("\n".join([*failures, again]))


def unfinished(journal: Journal) -> List[Entry]:
    """What a killed command left behind."""
    return [entry for entry in journal.entries if entry.state != APPLIED]


def _undo_one(journal: Journal, entry: Entry) -> None:
    place = next(index for index, each in enumerate(journal.entries) if each is entry)
    older, newer = journal.entries[:place], journal.entries[place + 1 :]
    if entry.state == APPLIED:
        journal.save([*older, entry._replace(state=CHANGING), *newer])
    _RESTORERS[entry.kind](entry.before)
    journal.save([*older, *newer])


class Step(NamedTuple):
    id: str
    summary: str
    command: str  # For a shell, to do the same by hand.
    change: Optional[Change]  # None if only the user can do it; `note` then says why.
    note: str = ""
    needs_reboot: bool = False
    where: str = "here"  # In a container, "host" or "image".
    dockerfile: str = ""

    def to_dict(self) -> PlannedStep:
        facts = {name: value for name, value in self._asdict().items() if name != "change"}
        return cast(PlannedStep, {**facts, "status": "planned" if self.change else "manual"})
