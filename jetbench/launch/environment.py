"""The environment that a worker gets."""

import os
import sys
from typing import Dict

_JETBENCH_HOME = os.path.dirname(os.path.dirname(os.path.dirname(os.path.realpath(__file__))))


def worker_environment(python: str) -> Dict[str, str]:
    """The user's environment, less what is only there for jetbench."""
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith("JETBENCH_")
    }
    if python != sys.executable and "PYTHONPATH" in environment:
        environment["PYTHONPATH"] = os.pathsep.join(
            entry
            for entry in environment["PYTHONPATH"].split(os.pathsep)
            if os.path.realpath(entry) != _JETBENCH_HOME
        )
    return environment
