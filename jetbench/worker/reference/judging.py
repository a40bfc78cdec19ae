"""Scores the original on the judged inputs, and stores them for the candidates."""

import json
import os
from typing import Any, Callable, Iterator, List, Optional

from ..runtimes.base import Arrays, Json
from ..runtimes.samples import SampleWriter
from ..task.fitting import DoNotFit, fitted, possible_tasks
from .drawing import Draw


def read_labels(path: Optional[str]) -> Optional[Json]:
    if path is None:
        return None
    with open(path, encoding="utf-8") as file:
        return dict(json.load(file))


class Judging:
    """`rows` is the batch of a feed, and `items` the number of the user's inputs."""

    def __init__(self, labels: Optional[Json], checked: List[Arrays], rows: int, limits: Json):
        self._labels, self._rows = labels, rows
        self._tasks = possible_tasks(labels, checked, rows, limits)

    def store(
        self,
        model: Callable[[Arrays], Arrays],
        feeds: Iterator[Arrays],
        drawn: Draw,
        items: int,
        folder: str,
    ) -> Optional[Json]:
        """The task's facts; None where the model has no task that could be scored."""
        if not self._tasks:
            return None
        if self._labels and self._labels["count"] != items:
            raise DoNotFit(f"there are {self._labels['count']} of them, for {items} inputs")
        answers: List[List[Any]] = [[] for _ in self._tasks]
        with SampleWriter(os.path.join(folder, "judged.npz")) as writer:
            for feed in feeds:
                writer.add(feed)
                outputs = model(feed)
                for task, given in zip(self._tasks, answers):
                    given.extend(task.answers(feed, outputs))
        rows = [place * self._rows + row for place in drawn.judged for row in range(self._rows)]
        places = [row if row < items else None for row in rows]
        task, given = fitted(self._tasks, answers, self._labels, places)
        calibration = set(drawn.calibration)
        task = task._replace(calibrates=[row // self._rows in calibration for row in rows])
        whole, held_out = (task.score(given, flag) for flag in (False, True))
        if not (whole and held_out):
            raise DoNotFit("too few of the inputs have one")
        task._replace(original=[whole["value"], held_out["value"]]).store(folder)
        said = {"reading": task.reading["said"]} if "said" in task.reading else {}
        return {"metric": task.metric, "original": whole, "available": items, **said}
