"""Runs `python -m MODULE [ARGUMENT...]` in the checkout, in the stack for this Python."""

import os
import sys
from typing import List

from scripts.bootstrap.environment import CHECKOUT
from scripts.bootstrap.stacks import development_python, provide_jtop


def main(arguments: List[str]) -> None:
    python = development_python(sys.executable)
    provide_jtop()
    for name in ("JETBENCH_FIELD_DATA", "JETBENCH_JTOP_VENVS", "JETBENCH_STACKS"):
        if os.environ.get(name):
            os.environ[name] = os.path.abspath(os.environ[name])
    os.chdir(CHECKOUT)
    # Each of hundreds of processes would compile jetbench and the converters again.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.execv(python, [python, "-m", *arguments])
