"""Runs `python -m MODULE [ARGUMENT...]` in the checkout, in the stack for this Python."""

import os
import subprocess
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
    # Hundreds of processes import jetbench, and PYTHONDONTWRITEBYTECODE would have each compile it.
    subprocess.run([python, "-m", "compileall", "-q", "jetbench"])
    os.execv(python, [python, "-m", *arguments])
