"""Real comparisons of a model with itself and with 25% more work, and a seeded simulation."""

import collections
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import List

from benchmarks.support.commands import output_of, start
from benchmarks.support.pairs import Row, verdict
from benchmarks.support.stacks import STACKS, python_of
from jetbench.record.reading import read_record
from scripts.bootstrap.environment import VENVS, Recipe, prepare
from scripts.bootstrap.interpreters import base_python
from tests.comparison.simulated_sides import shares

SELF_COMPARISONS = 20
HEAVIER_COMPARISONS = 10
SIMULATIONS = 10_000
_STACK = "jp6"
# Without TensorFlow a process starts in a fraction of a second, so 30 comparisons fit 10 minutes.
_RUNTIME = "ai-edge-litert"
_OPTIONS = ("--duration=0.25",)
# A model against itself seldom ends before its budget; a heavier one stops once it is caught.
_SELF_BUDGET = "--budget=18"
_LAYERS = (8, 10)
_SAVE = """
import sys
import numpy as np
import tensorflow as tf

def save(layers):
    weights = np.random.RandomState(0).normal(0, 0.08, (layers, 3, 3, 32, 32)).astype("float32")
    def convolve(image):
        for filters in weights:
            image = tf.nn.relu(tf.nn.conv2d(image, filters, 1, "SAME"))
        return image
    function = tf.function(convolve).get_concrete_function(tf.TensorSpec([1, 24, 24, 32]))
    with open(f"{layers}.tflite", "wb") as file:
        file.write(tf.lite.TFLiteConverter.from_concrete_functions([function]).convert())

for layers in sys.argv[1:]:
    save(int(layers))
"""


def run() -> List[Row]:
    lite = prepare(VENVS / "litert", base_python(STACKS[_STACK].python), Recipe([_RUNTIME]))
    with tempfile.TemporaryDirectory() as scratch:
        save = [python_of(_STACK), "-c", _SAVE, *map(str, _LAYERS)]
        subprocess.run(save, cwd=scratch, stdout=sys.stderr, check=True)
        model, heavier = (Path(scratch, f"{layers}.tflite") for layers in _LAYERS)
        same = _verdicts(model, model, lite, SELF_COMPARISONS, _SELF_BUDGET)
        more = _verdicts(model, heavier, lite, HEAVIER_COMPARISONS)
    what = f"{_LAYERS[0]} convolutions as .tflite in LiteRT, {' '.join(_OPTIONS)}"
    return [
        (
            f"compare, {what} {_SELF_BUDGET}: with itself",
            _tally(same),
            verdict("slower" not in same, "no slower"),
        ),
        (
            f"compare, {what}: with {_LAYERS[1]}, which is 25% more work",
            _tally(more),
            verdict(more.count("slower") >= 0.9 * len(more), "slower in 9 of 10"),
        ),
        _simulated("no change", 1.0, 0.001),
        _simulated("a change of exactly the threshold", 1.05, 0.025),
    ]


def _verdicts(a: Path, b: Path, python: str, times: int, *options: str) -> List[str]:
    saved = a.with_name("comparison.json")
    command = [python_of(_STACK), "-m", "jetbench", "compare", str(a), str(b), *_OPTIONS]
    verdicts = []
    for _ in range(times):
        process = start([*command, *options, f"--python={python}", f"--save={saved}"])
        try:
            output_of(process)
        except RuntimeError:
            if process.returncode != 1 or not saved.exists():  # 1 is the verdict slower.
                raise
        verdicts.append(read_record(saved).details["verdict"])
        saved.unlink()
    return verdicts


def _tally(verdicts: List[str]) -> str:
    return ", ".join(f"{n} {name}" for name, n in collections.Counter(verdicts).most_common())


def _simulated(what: str, ratio: float, most: float) -> Row:
    found = shares(ratio, SIMULATIONS)
    return (
        f"compare, {SIMULATIONS} simulated with 6% noise: {what}",
        f"{found['slower']:.2%} slower; the interval held the truth in {found['covered']:.1%}; "
        f"{found['pairs']:.0f} pairs on average",
        verdict(found["slower"] <= most, f"at most {most:.1%} slower"),
    )
