"""`jetbench tune` on two models made by others, under Keras 3."""

import subprocess
import tempfile
from pathlib import Path
from typing import Iterator

from benchmarks.support.pairs import Row, verdict
from benchmarks.support.stacks import python_of
from benchmarks.tune_gains import tuned
from jetbench.record import Metric
from jetbench.record.units import number
from jetbench.report.text import interval
from tests.support.outside_models import basic_pitch, emotion_model

STACK = "jp6"
ROUNDS = 3


def run() -> Iterator[Row]:
    for name, model in (("basic-pitch", basic_pitch()), ("fer's emotion model", emotion_model())):
        with tempfile.TemporaryDirectory() as scratch:
            out = Path(scratch, "out")
            record = tuned(STACK, model, out, "--runs", ROUNDS)
            test = subprocess.run(
                [python_of(STACK), "-I", str(out / "load.py")], stdout=subprocess.PIPE
            )
        winner = record["results"][0]
        speedup = Metric(**winner["metrics"]["speedup"])
        spread = interval(speedup) or "nothing was shown to be faster"
        yield (
            f"{name}, {STACK}: p50 ({winner['variant']} against {record['tuning']['baseline']})",
            f"{number(speedup.value)}x ({spread}); error {winner['accuracy']['error']:.1g}",
            verdict(test.returncode == 0, "the result passes its self-test"),
        )
