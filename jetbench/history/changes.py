"""What changed for one model between two runs."""

from typing import List, Optional

from jetbench.record import Record
from jetbench.record.differences import changes_among, differences
from jetbench.record.types.history import Change


def changes_for(model: str, before: Optional[Record], after: Optional[Record]) -> List[Change]:
    """Nothing is known of a run without a record."""
    if before is None or after is None:
        return []
    old, new = _of_model(before, model), _of_model(after, model)
    changes = differences(old, new)
    for change in changes:
        if change["what"] == "model file":
            change["what"] += f" of {model}"
    was, now = (
        each.results[0].details.get("settings", {}) if each.results else {} for each in (old, new)
    )
    return changes + changes_among(
        *((f"{name} of {model}", was[name], now.get(name)) for name in was)
    )


def _of_model(record: Record, model: str) -> Record:
    part = record.of_model(model)
    part.details = record.details  # The image is the whole run's.
    return part
