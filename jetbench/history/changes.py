"""What changed for one model between two runs."""

import copy
from typing import List, Optional

from jetbench.record import Facts, Record
from jetbench.record.differences import differences


def changes_for(model: str, before: Optional[Record], after: Optional[Record]) -> List[Facts]:
    """Nothing is known of a run without a record."""
    if before is None or after is None:
        return []
    old, new = _of_model(before, model), _of_model(after, model)
    changes = [
        {**change, "what": f"model file of {model}"} if change["what"] == "model file" else change
        for change in differences(old, new)
    ]
    old_settings, new_settings = _settings(old), _settings(new)
    return changes + [
        {"what": f"{name} of {model}", "before": str(value), "after": str(new_settings[name])}
        for name, value in old_settings.items()
        if new_settings.get(name, value) != value
    ]


def _of_model(record: Record, model: str) -> Record:
    part = copy.copy(record)
    part.results = [result for result in record.results if result.model == model]
    return part


def _settings(record: Record) -> Facts:
    settings = record.results[0].details.get("settings") if record.results else None
    return settings if isinstance(settings, dict) else {}
