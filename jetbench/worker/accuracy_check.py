"""Holds a candidate's outputs against the original's."""

import os
from typing import Any, Callable, Dict, List, Optional

from .runtimes.accuracy import Comparison, compare
from .runtimes.base import Arrays, BadInput, Call
from .runtimes.detections import Detector
from .runtimes.samples import each_sample, read_samples, save_samples
from .runtimes.user_code import import_user_modules
from .task import Task

_SELF_TEST_SAMPLES = 3


def check_accuracy(model: Call, request: Dict[str, Any]) -> Dict[str, Any]:
    """The record's `Accuracy`, but for the verdict, which is tune/accuracy.py's.

    It also stores the first few samples in the candidate's folder, for its self-test.
    """
    inputs, expected = (
        [each for n, each in enumerate(_samples(request, name)) if n not in request["left_out"]]
        for name in ("inputs", "expected")
    )
    actual = [model(feed) for feed in inputs]
    originals = [("original", expected)] * request["can_be_rebuilt"]
    for name, samples in [("in", inputs), ("out", actual), *originals]:
        path = os.path.join(request["folder"], f"self-test-{name}.npz")
        save_samples(path, samples[:_SELF_TEST_SAMPLES])
    found = _compared(expected, actual, request)
    facts = {**found._asdict(), "tolerance": request["tolerance"], "inputs": len(inputs)}
    del facts["errors"]
    detector = Detector.found_in(expected, request["score_threshold"])
    if detector and found.output == detector.boxes:
        facts["of_detections"] = True
    if request["comparison"]:
        objection = _users_objection(request["comparison"], expected, actual)
        facts.update(problem=objection, proves_nothing=None)
    if not facts["problem"] and request["resized"]:
        facts.update(_at_another_size(model, request))
    if not facts["problem"] and request["judged"]:
        facts.update(_at_its_task(model, request, found.errors))
    return facts


def _compared(expected: List[Arrays], actual: List[Arrays], request: Dict[str, Any]) -> Comparison:
    limits = (request[name] for name in ("tolerance", "score_threshold", "is_two_stage"))
    return compare(expected, actual, *limits)


def _samples(request: Dict[str, Any], name: str) -> List[Arrays]:
    return read_samples(os.path.join(request["reference"], f"{name}.npz"))


def _at_another_size(model: Call, request: Dict[str, Any]) -> Dict[str, Any]:
    inputs, expected = _samples(request, "resized-inputs"), _samples(request, "resized-expected")
    try:
        actual = [model(feed) for feed in inputs]
    except Exception:  # Each runtime has its own.
        return {"resized_error": None}
    found = _compared(expected, actual, request)
    return {"resized_error": found.error}


def _at_its_task(model: Call, request: Dict[str, Any], errors: Dict[str, float]) -> Dict[str, Any]:
    task, held_out = Task.stored_in(request["reference"]), request["is_calibrated"]
    feeds = each_sample(os.path.join(request["reference"], "judged.npz"))
    score = task.score(
        (each for feed in feeds for each in task.answers(feed, model(feed))), held_out
    )
    assert score
    others = [
        (error, name) for name, error in errors.items() if name not in task.reading["outputs"]
    ]
    error, name = max(others, default=(0.0, None))
    loss = task.original[held_out] - score["value"]
    facts = {"metric": task.metric, "loss": loss, "unscored_error": error, "unscored_output": name}
    return {"task": {**score, **facts}}


def users_comparison(path: str) -> Callable[[Arrays, Arrays], Any]:
    function = import_user_modules([path]).get("compare")
    if function is None:
        raise BadInput(f"{path} must define compare(expected, actual), returning True or False.")
    return function


def _users_objection(path: str, expected: List[Arrays], actual: List[Arrays]) -> Optional[str]:
    function = users_comparison(path)
    for number, pair in enumerate(zip(expected, actual), 1):
        try:
            if not function(*pair):
                return f"failed your comparison on input {number}"
        except AssertionError as error:
            return f"failed your comparison on input {number}: {error}"
    return None
