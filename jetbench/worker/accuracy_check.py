"""Holds a candidate's outputs against the original's."""

import os
from typing import Any, Callable, Dict, List, Optional

from .runtimes.accuracy import Comparison, compare
from .runtimes.base import Arrays, BadInput
from .runtimes.samples import read_samples, save_samples
from .runtimes.user_code import import_user_modules

_SELF_TEST_SAMPLES = 3


def check_accuracy(model: Callable[[Arrays], Arrays], request: Dict[str, Any]) -> Dict[str, Any]:
    """Also stores the first few samples in the candidate's folder, for its self-test."""
    inputs, expected = (read_samples(request[name]) for name in ("inputs", "expected"))
    actual = [model(feed) for feed in inputs]
    for name, samples in (("in", inputs), ("out", actual)):
        path = os.path.join(request["folder"], f"self-test-{name}.npz")
        save_samples(path, samples[:_SELF_TEST_SAMPLES])
    found = compare(expected, actual, request["tolerance"], request["score_threshold"])
    if request["comparison"]:
        objection = _users_objection(request["comparison"], expected, actual)
        found, passed = Comparison(found.error, found.output, objection), objection is None
    else:
        passed = not (found.problem or found.proves_nothing) and found.error <= request["tolerance"]
    return {**found._asdict(), "passed": passed, "tolerance": request["tolerance"]}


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
