"""The time of `doctor --quick` against that of `import tensorflow`, on each stack."""

import time
from typing import Iterator, List

from benchmarks.support.commands import jetbench_command, output_of, start
from benchmarks.support.pairs import Row, alternately, ratio_text, ratio_verdict
from benchmarks.support.stacks import STACKS, python_of

PAIRS = 5
MOST_RATIO = 0.25


def run() -> Iterator[Row]:
    return map(_compare, STACKS)


def _compare(stack: str) -> Row:
    doctor = jetbench_command(stack, "doctor", "--quick")
    tensorflow = [python_of(stack), "-c", "import tensorflow"]
    for command in (doctor, tensorflow):
        _seconds(command)  # Writes the bytecode, and fills the page cache.
    sides = alternately(PAIRS, lambda: _seconds(doctor), lambda: _seconds(tensorflow))
    what = f"doctor --quick / import tensorflow, on {stack}"
    return what, ratio_text(*sides, "s"), ratio_verdict(*sides, MOST_RATIO)


def _seconds(command: List[str]) -> float:
    began = time.perf_counter()
    output_of(start(command))
    return time.perf_counter() - began
