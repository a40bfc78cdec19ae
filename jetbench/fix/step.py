"""One line of a plan."""

from typing import NamedTuple, Optional, cast

from jetbench.fix.changes import Change
from jetbench.record.types.details import PlannedStep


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
