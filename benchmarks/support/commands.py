"""Runs jetbench, or a program to compare it with, in a stack."""

import json
import os
import subprocess
from typing import Any, Dict, List

from benchmarks.support.stacks import python_of
from tests.support.cli import CHECKOUT

PROTOBUF_VARIABLE = "PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION"
# Either would slow both sides down, and so flatter jetbench.
_LEFT_OUT = ("PYTHONDONTWRITEBYTECODE", PROTOBUF_VARIABLE)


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


def output_of(process: subprocess.Popen) -> str:
    try:
        stdout, stderr = (data.decode(errors="replace") for data in process.communicate())
    finally:
        process.terminate()  # Ctrl-C does not reach another session.
    if process.returncode:
        raise RuntimeError(f"{process.args} ended with {process.returncode}:\n{stderr}{stdout}")
    return stdout


def record_of(stack: str, *arguments: Any, **variables: str) -> Dict[str, Any]:
    return json.loads(output_of(start(jetbench_command(stack, *arguments, "--json"), **variables)))


def headline(record: Dict[str, Any]) -> Dict[str, float]:
    return {name: metric["value"] for name, metric in record["results"][0]["metrics"].items()}
