"""What load.py adds to a call of an engine that does nothing. The engine is the tests' stand-in."""

import json
import statistics
import tempfile
from pathlib import Path
from typing import Iterator

from onnx import TensorProto

from benchmarks.support.commands import output_of, record_of, start
from benchmarks.support.pairs import Row, verdict
from benchmarks.support.stacks import python_of
from tests.support.engines import small_network

MOST_MS, PROCESSES = 0.05, 6
_INSTALL = """
import json, pathlib, sys
from tests.support.tensorrt_board import install
board = install(pathlib.Path(sys.argv[1]), sys.argv[2], does_nothing=bool(sys.argv[3]))
print(json.dumps(board.environment))
"""


def run() -> Iterator[Row]:
    for stack, version in (("jp4", "8.2"), ("jp6", "10.3")):
        with tempfile.TemporaryDirectory() as scratch:
            yield _row(stack, version, Path(scratch))


def _row(stack: str, version: str, folder: Path) -> Row:
    def board(does_nothing: str) -> dict:
        command = [python_of(stack), "-c", _INSTALL, str(folder / "board"), version, does_nothing]
        return {**json.loads(output_of(start(command))), "XDG_CACHE_HOME": str(folder)}

    model = small_network(folder / "m.onnx", TensorProto.FLOAT, shape=(1, 224, 224, 3))
    record_of(stack, "prepare", model, "--for", "jetpack4", "--out", folder / "prepared")
    record_of(stack, "tune", folder / "prepared", "--runtime", "tensorrt", **board(""))
    timer = Path(__file__).with_name("support") / "direct_engine_call.py"
    command, variables = [python_of(stack), str(timer), f"{folder}/prepared-tuned"], board("yes")
    runs = [json.loads(output_of(start(command, **variables))) for _ in range(PROCESSES)]
    added = [each["loader"] - each["direct"] for each in runs]
    figures = f"{statistics.mean(added):.3f} ms (at most {max(added):.3f} in {PROCESSES} processes)"
    what = f"{stack}, TensorRT {version}'s calls, one 224x224 frame"
    return what, figures, verdict(max(added) < MOST_MS, f"under {MOST_MS} ms")
