"""Each series over time, with the run at which each step began."""

import functools
from typing import Any, List

from jetbench.history.frames import groups, series_of
from jetbench.history.runs import Series
from jetbench.history.store import Store
from jetbench.record.differences import changes_for
from jetbench.record.types.history import LevelStep, Point, Trend
from jetbench.stats.steps import find_steps

_KEY = ("board_id", *Series._fields)
STEP_COLUMNS = [*_KEY, "run", "started", "ratio", "changes"]
_RECORDS_KEPT = 16  # A model's metrics tend to step at the same runs.


def trends(store: Store, frame: Any) -> List[Trend]:
    record = functools.lru_cache(_RECORDS_KEPT)(store.record)
    found = []
    for rows in groups(frame, *_KEY):
        key = series_of(rows)
        points = [
            Point(run=run, started=started, value=float(value))
            for run, started, value in zip(rows["run"], rows["started"], rows["value"])
        ]
        steps = []
        for step in find_steps([point["value"] for point in points]):
            before, first = points[step.start - 1], points[step.start]
            changes = changes_for(key["model"], record(before["run"]), record(first["run"]))
            steps.append(
                LevelStep(
                    run=first["run"], started=first["started"], ratio=step.ratio, changes=changes
                )
            )
        found.append(Trend(board_id=rows["board_id"].iloc[0], **key, points=points, steps=steps))
    return found
