"""Sets up what a first run needs, then starts it in the user's folder and environment."""

import argparse
import importlib.util
import os
import sys
from typing import List, NamedTuple, Optional

from jetbench import cli
from jetbench.board import read_board
from jetbench.board.opening import open_root
from jetbench.cli.model_options import add_model_options, add_timing_options
from jetbench.cli.output import add_output_options
from jetbench.errors import InputError
from jetbench.runtimes.catalogue import recognise
from jetbench.stack import find_python
from scripts.bootstrap.environment import VENVS, Recipe, prepare, requirements, version_of
from scripts.bootstrap.stacks import packages_for

_REPORTS = "jetbench-report"
_COMMAND = ["-m", "jetbench", "run", "--reports", _REPORTS, "--store", f"{_REPORTS}/history.sqlite"]
_OTHER_RUNTIMES = ("tflite", "onnx")  # Formats that can be timed without TensorFlow.
_CRASHING_NUMPY = "1.19.5"  # Its aarch64 wheel dies of SIGILL on a Jetson.


class Plan(NamedTuple):
    name: str
    recipe: Recipe
    under_test: Optional[str]  # None stands for the private environment itself.
    lacks_tensorflow: bool = False


def main(arguments: List[str]) -> None:
    options = _checked_options(arguments)
    model_format = None if options.model is None else recognise(options.model).format
    plan = plan_for(options.python, options.root)
    if plan.lacks_tensorflow and model_format not in _OTHER_RUNTIMES:
        _stop_with_advice(options)
    python = prepare(VENVS / plan.name, sys.executable, plan.recipe)
    # With -I, PYTHONPATH and the user's folder reach the workers, but not jetbench itself.
    os.execv(python, [python, "-I", *_COMMAND, "--python", plan.under_test or python, *arguments])


def plan_for(python: Optional[str], root: Optional[str]) -> Plan:
    version = version_of(sys.executable)
    name = f"quickstart-{version}"
    packages = [*requirements("base.txt"), "nvidia-ml-py"]  # For Thor's GPU, and a desktop's.
    under_test = find_python(python)
    on_jetson = any(read_board(open_root(path))["is_jetson"] for path in {None, root})
    found = python or under_test != sys.executable or importlib.util.find_spec("tensorflow")
    if on_jetson or found:
        packages.append(f"numpy!={_CRASHING_NUMPY}")
        return Plan(name, Recipe(packages, wheels_only=True), under_test, not found)
    return Plan(f"{name}-tensorflow", Recipe(packages, packages_for(version)), None)


def _checked_options(arguments: List[str]) -> argparse.Namespace:
    """Answers --help, and refuses a mistyped option, before minutes go into setup."""
    parser = argparse.ArgumentParser(
        prog="scripts/quickstart",
        description="Set up a private environment, check the machine, time a model (a small "
        "built-in one by default), and save the report under jetbench-report/.",
        epilog="example: scripts/quickstart saved_model",
    )
    add_model_options(parser, nargs="?")
    add_timing_options(parser)
    add_output_options(parser)
    return parser.parse_args(arguments)


def _stop_with_advice(options: argparse.Namespace) -> None:
    """The doctor knows which of NVIDIA's wheels fits this board."""
    root = [] if options.root is None else ["--root", options.root]
    cli.main(["doctor", "--quick", *root, *(["--json"] if options.json else [])])
    raise InputError(
        "Nothing was timed: this Jetson has no TensorFlow, and PyPI's cannot use its GPU. "
        "Follow the doctor's advice above, or name an interpreter that has it with --python."
    )
