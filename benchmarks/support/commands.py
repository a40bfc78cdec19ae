"""Runs jetbench, or a program to compare it with, in a stack."""

import json
import os
import subprocess
from typing import Any, Collection, Dict, List

from benchmarks.support.stacks import python_of
from tests.support.cli import CHECKOUT

PROTOBUF_VARIABLE = "PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION"
# Either would slow both sides down, and so flatter jetbench.
_LEFT_OUT = ("PYTHONDONTWRITEBYTECODE", PROTOBUF_VARIABLE)

Figures = Dict[str, float]


def jetbench_command(stack: str, *arguments: Any) -> List[str]:
    return [python_of(stack), "-m", "jetbench", *map(str, arguments), "--fail-on", "never"]


def start(command: List[str], **variables: str) -> subprocess.Popen:
    environment = {name: value for name, value in os.environ.items() if name not in _LEFT_OUT}
    return subprocess.Popen(
        command,
        cwd=str(CHECKOUT),
        env={**environment, **variables},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        # Linux shares the cores between sessions, and each of jetbench's workers has its own.
        start_new_session=True,
    )


def output_of(process: subprocess.Popen, statuses: Collection[int] = (0,)) -> str:
    try:
        stdout, stderr = (data.decode(errors="replace") for data in process.communicate())
    finally:
        process.terminate()  # Ctrl-C does not reach another session.
    if process.returncode not in statuses:
        raise RuntimeError(f"{process.args} ended with {process.returncode}:\n{stderr}{stdout}")
    return stdout


def record_of(stack: str, *arguments: Any, **variables: str) -> Dict[str, Any]:
    process = start(jetbench_command(stack, *arguments, "--json"), **variables)
    has_a_verdict = arguments[0] in ("compare", "run")  # Then 1 stands for slower.
    return json.loads(output_of(process, (0, 1) if has_a_verdict else (0,)))


def side_by_side(stack: str, a: Any, b: Any, pairs: int, *options: Any) -> List[List[Figures]]:
    """The figures of each one's processes, whose calls alternated in bursts."""
    record = record_of(stack, "compare", a, b, "--runs", pairs, *options)
    return [result["trials"] for result in record["results"]]


def headline(record: Dict[str, Any]) -> Figures:
    return {name: metric["value"] for name, metric in record["results"][0]["metrics"].items()}
