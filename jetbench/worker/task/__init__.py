"""Scores a model at what it is for: a classifier's accuracy, or a detector's mAP.

tune/labels/ reads the labels. Where they leave something open, such as whether class numbers
start at 0, the reading on which the original scores best is taken for all candidates.
"""

import json
import os
from typing import Any, Iterable, List, NamedTuple, Optional

from ..runtimes.base import Arrays, Json
from . import classes, detection

_KINDS: Json = {"accuracy_pct": classes, "agreement_pct": classes, "map_pct": detection}
_FILE = "task.json"


class Task(NamedTuple):
    """Its lists have an entry for each row of each judged feed."""

    metric: str
    reading: Json  # How the outputs are turned into answers, with the `outputs` that those cover.
    truths: List[Any]  # None for a row that has no label, or only fills a batch.
    calibrates: List[bool]
    original: List[float] = []  # Its score on all rows, and on those that do not calibrate.

    @classmethod
    def stored_in(cls, folder: str) -> "Task":
        with open(os.path.join(folder, _FILE), encoding="utf-8") as file:
            return cls(**json.load(file))

    def store(self, folder: str) -> None:
        with open(os.path.join(folder, _FILE), "w", encoding="utf-8") as file:
            json.dump(self._asdict(), file)

    def answers(self, feed: Arrays, outputs: Arrays) -> List[Any]:
        """One for each row."""
        return list(_KINDS[self.metric].answers(self.reading, feed, outputs))

    def score(self, answers: Iterable[Any], held_out: bool) -> Optional[Json]:
        """In points, with its 95% interval and the number of `inputs`."""
        rows = zip(answers, self.truths, self.calibrates)
        pairs = [(a, t) for a, t, used in rows if t is not None and not (used and held_out)]
        if not pairs:
            return None
        value, low, high = _KINDS[self.metric].score(self.reading, *zip(*pairs))
        return {"value": 100 * value, "low": 100 * low, "high": 100 * high, "inputs": len(pairs)}
