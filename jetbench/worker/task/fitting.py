"""Finds the task, and the reading of the labels, that fits the original."""

import collections
from typing import Any, List, Optional, Tuple

from ..runtimes.base import Arrays, Json
from ..runtimes.detections import Detector
from . import Task, classes, detection

_LEAST_MAP = 0.01
_ABOVE_CHANCE = 0.15  # Of the way from chance to all right.
_LEAST_FOR_FOLDERS = 0.5  # Below it, a wrong numbering is likelier than so poor a model.
_TRIED_IMAGES = 100


class DoNotFit(Exception):
    """The labels are not this model's. The message says why."""


def possible_tasks(
    labels: Optional[Json], checked: List[Arrays], rows: int, limits: Json
) -> List[Task]:
    """By the outputs for the checked inputs alone, and so without truths."""
    detector = Detector.found_in(checked, limits["score_threshold"])
    names = [] if detector else classes.class_outputs(checked[0], rows)
    if labels and "images" in labels:
        if not detector:
            raise DoNotFit("they are boxes, and the model gives no boxes with a list of scores")
        reading = {"detector": detector._asdict(), "outputs": list(checked[0])}
        return [Task("map_pct", {**reading, "min_score": limits["min_score"] or 0}, [], [])]
    if labels and not names:
        wanted = "; a detector needs COCO JSON" if detector else ""
        raise DoNotFit(f"they are classes, and the model gives no class for an input{wanted}")
    if not labels:
        names = [name for name in names if classes.is_a_classifiers(name, checked)][:1]
    metric = "accuracy_pct" if labels else "agreement_pct"
    is_logit = {name: any((each[name] < 0).any() for each in checked) for name in names}
    return [
        Task(metric, {"outputs": [n], "divide": 0 if is_logit[n] else 0.5}, [], []) for n in names
    ]


def fitted(
    tasks: List[Task], answers: List[List[Any]], labels: Optional[Json], items: List[Optional[int]]
) -> Tuple[Task, List[Any]]:
    """The best task with its truths, and its answers. `items` is each row's place in the labels."""

    def by_row(values: List[Any]) -> List[Any]:
        return [None if item is None else values[item] for item in items]

    if not labels:
        own = [None if item is None else answer for item, answer in zip(items, answers[0])]
        return tasks[0]._replace(truths=own), answers[0]
    if "images" in labels:
        return _for_boxes(tasks[0], answers[0], by_row(labels["images"]), labels), answers[0]
    ways = [
        (task._replace(reading={**task.reading, "said": said}, truths=by_row(numbers)), given)
        for task, given in zip(tasks, answers)
        for said, numbers in labels["numberings"]
    ]
    task, given = max(ways, key=lambda way: _hits(*way))
    known = collections.Counter(truth for truth in task.truths if truth is not None)
    share = _hits(task, given) / max(sum(known.values()), 1)
    chance = 1 / max(len(known), 2)
    if share <= chance + _ABOVE_CHANCE * (1 - chance):
        raise DoNotFit(f"the original gets {share:.0%} of them right, which is about chance")
    if labels.get("are_folders") and share < _LEAST_FOR_FOLDERS:
        raise DoNotFit(f"the original would get only {share:.0%} right")
    return task, given


def _hits(task: Task, given: List[int]) -> int:
    return sum(answer == truth for answer, truth in zip(given, task.truths))


def _for_boxes(task: Task, given: List[Any], truths: List[Any], labels: Json) -> Task:
    pairs = [(answer, truth) for answer, truth in zip(given, truths) if truth and truth["ids"]]
    if not pairs:
        raise DoNotFit("they have no box for any of the inputs that were drawn")
    some, their_truths = zip(*pairs[:: -(-len(pairs) // _TRIED_IMAGES)])
    scored = [
        (detection.score(reading, some, their_truths, resamples=0)[0], reading)
        for reading in detection.readings(labels["categories"])
    ]
    best, reading = max(scored, key=lambda pair: pair[0])
    if best < _LEAST_MAP:
        raise DoNotFit(f"the original's mAP is {best:.1%}, however its boxes are read")
    return task._replace(reading={**task.reading, **reading}, truths=truths)
