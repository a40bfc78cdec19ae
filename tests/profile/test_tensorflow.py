"""Real TensorFlow: each way of calling a model, and a tuned folder in its place."""

import json
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.profile.programs import run_in, watched, write_program
from tests.support.cli import BRIEF_CALLS, CHECKOUT, findings_by_id

USES_MODELS = str(Path(__file__).with_name("uses_models.py"))
EVERY_STYLE = """
import numpy as np, tensorflow as tf
model = tf.keras.models.load_model("cnn.h5", compile=False)
signature = tf.saved_model.load("cnn")
signature = signature, signature.signatures["serving_default"]
infer = tf.function(lambda x: model(x))
lite = tf.lite.Interpreter("model.tflite")
lite.allocate_tensors()
with tf.Graph().as_default() as graph, open("frozen.pb", "rb") as file:
    tf.import_graph_def(tf.compat.v1.GraphDef.FromString(file.read()), name="")
session = tf.compat.v1.Session(graph=graph)
@tf.function
def preprocess(x):
    return x / 255
for _ in range(6):
    x = preprocess(tf.ones((1, 32, 32, 3)))
    model.predict(x.numpy(), verbose=0)
    model(x)
    infer(x)
    signature[1](x)
    lite.invoke()
    session.run("Identity:0", {"image:0": np.ones((1, 16, 16, 3))})
    tf.function(lambda x: [model(x) for _ in range(12)])(x)
"""


@pytest.mark.stack
def test_each_way_of_calling_is_told_apart_and_wasteful_ones_are_found(models, tmp_path):
    for name in ("cnn.h5", "cnn", "model.tflite", "frozen.pb"):
        (tmp_path / name).symlink_to(models / name)
    write_program(tmp_path, EVERY_STYLE, prelude="")
    record = watched(tmp_path).record
    uses = sorted(record["profile"]["models"], key=lambda use: use["line"])
    assert [(use["model"], use["style"], use.get("traces")) for use in uses] == [
        ("cnn.h5", "predict", None),
        ("cnn.h5", "direct call", None),
        ("cnn.h5", "tf.function", None),
        ("cnn", "signature", None),
        ("model.tflite", "TFLite", None),
        ("frozen.pb", "Session.run", None),
        ("cnn.h5", "tf.function", 4),
    ]
    assert {use["calls"] for use in uses} == {record["profile"]["frames"]} == {4}
    assert 0 < uses[0]["overhead_ms_per_frame"] < uses[0]["ms_per_frame"]
    assert "4 of 4 calls at app.py:23" in findings_by_id(record)["retracing"]["evidence"]


@pytest.mark.stack
def test_with_tuned_folders_a_program_gets_what_it_got_before(models, tmp_path):
    names = ("cnn.h5", "rnn.h5", "cnn", "tf1", "frozen.pb", "model.tflite")
    for name in names:
        done = run_in(tmp_path, "tune", models / name, "--out", name, "--budget", 0.1, *BRIEF_CALLS)
        assert (tmp_path / name / "load.py").exists(), done.stderr
    subprocess.run([sys.executable, USES_MODELS, str(models), str(tmp_path / "before")], check=True)
    options = [word for name in names for word in ("--use", name)]
    done = watched(tmp_path, *options, command=[sys.executable, USES_MODELS, models, "after"])
    assert done.returncode == 0, done.stderr
    before, after = (json.loads((tmp_path / name).read_text()) for name in ("before", "after"))
    for name, (structure, *leaves) in before.items():
        assert after[name][0] == structure, name
        for old, new in zip(leaves, after[name][1:]):
            assert new[:3] == old[:3] and new[3] == pytest.approx(old[3], abs=1e-5), name
    used = {each["original"]: each for each in done.record["program"]["used"]}
    assert [used[name]["served"] for name in names] == [9, 2, 3, 1, 1, 1]
    assert [sum(used[name]["fell_back"].values()) for name in names] == [2, 0, 0, 0, 1, 0]
    assert [name for name in names if used[name]["original_loaded_for"]] == ["cnn.h5"]
    assert "the program changed the model's weights" in used["cnn.h5"]["fell_back"]


PREDICT_LOOP = """
import json, numpy as np, tensorflow as tf
model = tf.keras.models.load_model("my model.h5", compile=False)
for _ in range(4):
    model.predict(np.zeros((1, 32, 32, 3)), verbose=0)
answers = []
for number in range(12):
    answers.append(model.predict(np.full((1, 32, 32, 3), 1 + number / 10), verbose=0).tolist())
print(json.dumps(answers))
"""


def last_command(text):
    return shlex.split([line for line in text.splitlines() if "    jetbench " in line][-1])[1:]


@pytest.mark.once
def test_three_commands_each_print_the_next_and_two_lines_make_it_permanent(models, tmp_path):
    shutil.copy(str(models / "cnn.h5"), str(tmp_path / "my model.h5"))
    write_program(tmp_path, PREDICT_LOOP, prelude="")
    slow = watched(tmp_path, "--save-inputs", "inputs.npz")
    assert findings_by_id(slow.record)["predict-in-loop"]["severity"] == "error"
    with np.load(str(tmp_path / "inputs.npz")) as saved:
        assert saved["image"][:, 0, 0, 0] == pytest.approx(1 + np.arange(12) / 10)
    exactly = "--runtime", "tflite", "--runs", 1, "--tolerance", 1e-4
    tuned = run_in(tmp_path, *last_command(slow.stderr), *exactly, *BRIEF_CALLS)
    fast = run_in(tmp_path, *last_command(tuned.stdout))
    assert "served 16 calls, and the original 0" in fast.stderr and "had to be" not in fast.stderr
    assert np.allclose(json.loads(fast.stdout), json.loads(slow.stdout), atol=1e-4)

    lines = "".join(line.strip() + "\n" for line in fast.stderr.strip().splitlines()[-2:])
    write_program(tmp_path, PREDICT_LOOP, prelude=f"import tensorflow.keras.models\n{lines}")
    plain = subprocess.run(
        [sys.executable, "-I", "app.py"], cwd=str(tmp_path), stdout=subprocess.PIPE
    )
    assert plain.stdout.decode() == fast.stdout
    assert [use["style"] for use in watched(tmp_path).record["profile"]["models"]] == [
        "tuned folder"
    ]


@pytest.fixture
def tuned_onnx(tmp_path):
    write_program(
        tmp_path, "for n in range(400):\n    [y] = session.run(['y'], {'x': x * n})\nprint(y)"
    )
    run_in(tmp_path, "tune", "relu.onnx", "--out", "tuned", "--budget", 0.1, *BRIEF_CALLS)
    return tmp_path


def test_only_the_very_model_is_replaced(tuned_onnx):
    same = watched(tuned_onnx, "--use", "tuned")
    assert same.record["program"]["used"][0]["served"] == 400
    model = tuned_onnx / "relu.onnx"
    model.write_bytes(model.read_bytes().replace(b"Relu", b"Tanh"))
    other = watched(tuned_onnx, "--use", "tuned")
    assert (same.stdout, other.stdout) == ("[[399. 399. 399. 399.]]\n", "[[1. 1. 1. 1.]]\n")
    assert "digest differs" in findings_by_id(other.record)["tuned-model-not-used"]["evidence"]


def test_a_folder_that_does_not_load_leaves_the_program_as_it_was(tuned_onnx):
    (tuned_onnx / "tuned" / "model.onnx").write_bytes(b"damaged")
    done = watched(tuned_onnx, "--use", "tuned")
    assert (done.returncode, done.stdout) == (0, "[[399. 399. 399. 399.]]\n")
    assert "did not load" in findings_by_id(done.record)["tuned-model-not-used"]["evidence"]


def test_saved_inputs_come_from_all_through_the_run(tuned_onnx):
    watched(tuned_onnx, "--save-inputs", "inputs.npz")
    with np.load(str(tuned_onnx / "inputs.npz")) as saved:
        assert saved["x"][:, 0].tolist() == list(range(0, 400, 4))


def test_a_folder_of_the_first_release_is_refused_with_the_way_out(tmp_path):
    folder = CHECKOUT / "tests" / "released" / "format-1" / "tuned"
    done = run_in(tmp_path, "watch", "--use", folder, "--", "true")
    assert done.returncode == 2 and "run `jetbench tune` again" in done.stderr
