"""The script that a worker process runs: `start.py JOB ARGUMENTS_JSON CHANNEL_FD`.

It loads this folder as a package of its own, so that neither jetbench nor the packages
installed beside it become visible to the interpreter under test.
"""

import os
import sys

PACKAGE = "_jetbench_worker"


def start() -> None:
    folder = os.path.dirname(os.path.realpath(__file__))
    # Python put this folder first, where its modules would shadow the user's.
    sys.path[:] = [entry for entry in sys.path if os.path.realpath(entry) != folder]
    package = type(sys)(PACKAGE)
    package.__path__ = [folder]
    sys.modules[PACKAGE] = package
    __import__(PACKAGE + ".lifetime", fromlist=["serve"]).serve(*sys.argv[1:])


if __name__ == "__main__":
    start()
