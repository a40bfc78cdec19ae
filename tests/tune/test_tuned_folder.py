"""One real tuning of a small Keras model, and all that its folder promises."""

import hashlib
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.cli import BRIEF_CALLS, CHECKOUT, record_of, refusal, values

pytestmark = [pytest.mark.stack, pytest.mark.xdist_group("tuned")]

USE = """
import sys, numpy as np
sys.path.insert(0, sys.argv[1])
from load import load
model = load()
assert "jetbench" not in sys.modules
"""


def packages():
    return subprocess.check_output([sys.executable, "-m", "pip", "freeze", "--all"])


def python_in(folder, *arguments):
    command = [sys.executable, "-I", *map(str, arguments)]
    return subprocess.run(
        command, cwd=str(folder.parent), stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )


@pytest.fixture(scope="module")
def tuned(models, tmp_path_factory, private_extras):
    """The record, and the folder after it has been moved."""
    home = tmp_path_factory.mktemp("tuned")
    model = models / "cnn.h5"
    before = hashlib.sha256(model.read_bytes()).digest(), packages()
    options = (
        "--install",
        "--runs",
        1,
        "--runtime",
        "tflite,onnx,tensorrt",
        "--input",
        models / "frames",
        *BRIEF_CALLS,
    )
    record, status = record_of("tune", model, "--out", home / "out", *options, env=private_extras)
    assert status == 0, record["results"][0]
    assert (hashlib.sha256(model.read_bytes()).digest(), packages()) == before
    assert [path.name for path in home.iterdir()] == ["out"]
    (home / "out").rename(home / "moved here")
    return record, home / "moved here"


def test_the_winner_beats_predict_and_every_candidate_is_accounted_for(tuned):
    record, folder = tuned
    results = {result["variant"]: result for result in record["results"]}
    winner = record["results"][0]
    assert (record["tuning"]["baseline"], record["tuning"]["winner"]) == (
        "predict",
        winner["variant"],
    )
    assert winner["finalist"] and values(winner)["speedup"] > 1
    assert values(winner)["speedup_over_function"] < values(winner)["speedup"]
    assert "accuracy" in results["onnx-int8"], results["onnx-int8"]["reason"]
    for name in ("tflite", "onnx-cpu"):
        assert results[name]["status"] == "ok", results[name]["reason"]
        assert results[name]["accuracy"]["error"] < 0.001
    assert results["onnx-cpu"]["provider"] == "CPUExecutionProvider"
    assert results["tflite-int8"]["accuracy"]["error"] > results["tflite"]["accuracy"]["error"]
    assert results["tensorrt-fp16"]["status"] == "skipped" and results["tensorrt-fp16"]["reason"]
    assert json.loads((folder / "record.json").read_text())["tuning"] == record["tuning"]


def test_it_works_when_moved_under_the_originals_names_and_takes_the_shapes_that_it_took(tuned):
    code = USE + (
        "print(model({'image': np.zeros((3, 32, 32, 3))})['scores'].shape)\n"
        "model({'image': np.zeros((1, 64, 64, 3))})"
    )
    output = python_in(tuned[1], "-c", code, tuned[1]).stdout.decode()
    assert "(3, 4)" in output
    assert "this model was built for [None, 32, 32, 3]" in output


def test_the_self_test_passes_and_can_fail(tuned, tmp_path):
    assert python_in(tuned[1], tuned[1] / "load.py").returncode == 0
    spoiled = tmp_path / "spoiled"
    shutil.copytree(str(tuned[1]), str(spoiled))
    numpy = pytest.importorskip("numpy")
    stored = dict(numpy.load(str(spoiled / "self-test-out.npz")))
    numpy.savez(str(spoiled / "self-test-out.npz"), **{**stored, "0_0": stored["0_0"] + 1})
    done = python_in(spoiled, spoiled / "load.py")
    assert done.returncode == 1 and b"Self-test failed: scores is off by" in done.stdout


ORIN = {"name": "Orin", "capability": [8, 7], "sms": 8, "memory_gib": 8}


@pytest.mark.parametrize(
    "change, words",
    [
        ({"device": "gpu"}, "GPU"),
        ({"built_for": {"gpu": ORIN, "tensorrt": "8.5.2"}}, "built for TensorRT 8.5.2 on Orin"),
    ],
)
def test_it_refuses_the_cpu_in_place_of_a_gpu_and_another_gpus_engine(
    tuned, tmp_path, change, words
):
    shutil.copytree(str(tuned[1]), str(tmp_path / "copy"))
    manifest = tmp_path / "copy" / "tuned.json"
    manifest.write_text(json.dumps({**json.loads(manifest.read_text()), **change}))
    done = python_in(tmp_path / "copy", tmp_path / "copy" / "load.py")
    assert done.returncode == 1 and words in done.stdout.decode().partition("Self-test failed")[2]


def test_other_commands_take_the_folder_as_a_model(tuned):
    record, status = record_of("infer", tuned[1], "--runs", 1, "--duration", 0.2, "--threads", 1)
    assert (status, record["results"][0]["variant"]) == (0, "tuned")
    assert record["method"]["threads"] == 1
    assert "tuned already" in refusal("tune", tuned[1], "--out", tuned[1].parent / "again")


@pytest.mark.parametrize("imports", ["tensorflow, lite", "lite, tensorflow"])
def test_the_small_tflite_runtime_and_tensorflow_can_be_in_one_program(
    tuned, private_extras, imports
):
    folders = list(Path(private_extras["XDG_CACHE_HOME"]).glob("jetbench/extras/tflite-runtime*"))
    if not (folders and sys.version_info[:2] == (3, 8)):
        pytest.skip("only tflite-runtime clashes, and it is for Python 3.8")
    lines = {"lite": "from jetbench.worker.runtimes import lite", "tensorflow": "import tensorflow"}
    code = f"import sys; sys.path += {[str(CHECKOUT), str(folders[0])]}; "
    code += "; ".join(lines[name] for name in imports.split(", "))
    done = python_in(tuned[1], "-c", f"{code}; print(lite.Interpreter.__module__)")
    assert done.stdout.endswith(b"tflite_runtime.interpreter\n")
