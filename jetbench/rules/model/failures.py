"""Failed trials whose cause is not in their output."""

import re
import shlex
from typing import List

from jetbench.causes import finding
from jetbench.record import Finding, Holds, Record, Result
from jetbench.rules.registry import Outcome, rule

_CAUSE_OF_ENDING = {"oom-kill": "oom-kill", "crash": "worker-crashed", "timeout": "worker-timeout"}


def _failed(record: Record) -> List[Result]:
    return [result for result in record.results if "failure" in result.details][:1]


@rule("worker-crashed", Holds.MODEL)
def workers_end_by_themselves(record: Record) -> Outcome:
    """No worker was killed, crashed or hung."""
    return [
        finding(_CAUSE_OF_ENDING[result.details["failure"]], str(result.reason))
        for result in _failed(record)
        if result.details["failure"] in _CAUSE_OF_ENDING
    ]


@rule("custom-layer-missing", Holds.MODEL)
def keras_can_read_the_model(record: Record) -> Outcome:
    """Keras knows the model's classes, and its generation of the format."""
    return [
        found
        for result in _failed(record)
        if "keras_versions" in result.details
        for found in _why_keras_failed(result, record)
    ]


def _why_keras_failed(result: Result, record: Record) -> List[Finding]:
    versions = result.details["keras_versions"]
    saved, running = _release(versions["saved"]), _release(versions["running"])
    evidence = f"Keras {versions['saved']} saved the model, and this is {versions['running']}."
    if saved and saved[0] > running[0]:
        return [finding("model-newer-than-runtime", evidence)]
    if versions["custom_class"]:
        return [_custom_class(versions["custom_class"], record)]
    if saved > running:
        return [finding("model-newer-than-runtime", evidence)]
    return [finding("keras3-legacy-model", evidence)] if saved and saved[0] < running[0] else []


def _custom_class(name: str, record: Record) -> Finding:
    path = shlex.quote(record.details["model"]["path"])
    return finding(
        "custom-layer-missing",
        f"The model needs {name}.",
        fix="Name the module or the .py file that defines it:\n"
        f"    jetbench load-time {path} --import my_layers.py\n"
        "In your own program, pass it to load_model in custom_objects.",
    )


def _release(version: object) -> List[int]:
    return [int(part) for part in re.findall(r"\d+", str(version))[:2]]
