"""`tune` from start to end, on a detector and on a classifier with labels."""

import json
import subprocess
import sys

import cv2
import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper

from tests.support.cli import BRIEF_CALLS, findings_by_id, jetbench, record_of, refusal, values
from tests.support.engines import by_name, python_with_only_numpy
from tests.support.outside_models import digits

CALL = """
import json, sys, numpy as np
sys.path.insert(0, sys.argv[1])
from load import load
model = load()
for shape in ((1, 50, 90, 3), (3, 120, 40, 3)):
    outputs = model({"frames": np.zeros(shape, np.uint8)})
    print(json.dumps({name: array.shape for name, array in outputs.items()}))
assert "tensorflow" not in sys.modules
"""


def save_video(path, count=40):
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter_fourcc(*"MJPG"), 25, (96, 64))
    for blocks in np.random.RandomState(0).randint(0, 256, (count, 4, 6, 3)).astype(np.uint8):
        writer.write(blocks.repeat(16, 0).repeat(16, 1))
    writer.release()
    return path


@pytest.mark.once
def test_a_detector_is_split_from_a_video_and_takes_any_frame_and_batch(
    detectors, tmp_path, private_extras
):
    out, kept = tmp_path / "out", ["boxes", "classes", "count", "scores"]
    options = ["--input", save_video(tmp_path / "drive.avi"), "--runtime", "onnx", "--install"]
    options += ["--goal", "memory", "--runs", 1, "--tolerance", 0.001, *BRIEF_CALLS]
    options += [word for name in kept for word in ("--output", name)]
    record, status = record_of(
        "tune", detectors / "old_ssd.pb", "--out", out, *options, env=private_extras, one_core=True
    )
    results = by_name(record)
    assert status == 0 and results["split-onnx-cpu"]["accuracy"]["resized_error"] < 0.001
    assert record["tuning"]["winner"] == "split-onnx-cpu" and "onnx-cpu" in results
    assert "--min-score 0.3" in findings_by_id(record)["export-wastes-work"]["fix"]
    [frames] = json.loads((out / "tuned.json").read_text())["inputs"]
    assert (frames["accepts"], frames["pixel_range"]) == ([None, None, None, 3], [0, 255])
    printed = subprocess.check_output([sys.executable, "-I", "-c", CALL, str(out)])
    one, three = map(json.loads, printed.splitlines())
    assert (sorted(one), one["boxes"], three["boxes"]) == (kept, [1, 20, 4], [3, 20, 4])
    page = tmp_path / "page.html"
    jetbench("report", out / "record.json", "--html", page)
    assert "failed" in {result["status"] for result in record["results"]}
    assert (
        'id="record-1" class="error"' not in page.read_text() and "Error of the" in page.read_text()
    )


@pytest.mark.once
def test_a_detector_without_inputs_is_refused_before_anything_runs(detectors, tmp_path):
    message = refusal("tune", detectors / "ssd", "--out", tmp_path / "out", "--install")
    assert "is a detector" in message and "--input" in message and not list(tmp_path.iterdir())


@pytest.mark.once
def test_a_damaged_video_is_named(models, tmp_path):
    (tmp_path / "cut.mp4").write_bytes(bytes(100))
    assert "damaged or cut short" in refusal(
        "infer", models / "cnn", "--input", tmp_path / "cut.mp4"
    )


def save_classifier(folder):
    """Least squares on random features of the digits. Gives its true accuracy."""
    table = np.loadtxt(str(digits()), np.float32, delimiter=",")
    pixels, labels = table[:, :-1] / 255, table[:, -1].astype(int)
    first = np.float32(np.random.RandomState(0).normal(0, 0.05, (784, 600)))
    features = np.maximum(pixels @ first, 0)
    last = 12 * np.linalg.solve(
        features.T @ features + 20 * np.eye(600), features.T @ np.eye(10)[labels]
    )
    nodes = [
        # In two halves that share their weights, as a detector's heads do.
        helper.make_node("MatMul", ["pixels", "first"], ["half"]),
        helper.make_node("Abs", ["pixels"], ["same"]),
        helper.make_node("MatMul", ["same", "first"], ["other half"]),
        helper.make_node("Add", ["half", "other half"], ["sums"]),
        helper.make_node("Relu", ["sums"], ["features"]),
        helper.make_node("MatMul", ["features", "last"], ["raw"]),
        helper.make_node("Softmax", ["raw"], ["shares"]),
    ]
    ends = [
        [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, ["n", size])]
        for name, size in (("pixels", 784), ("shares", 10))
    ]
    weights = [
        numpy_helper.from_array(first / 2, "first"),
        numpy_helper.from_array(np.float32(last), "last"),
    ]
    graph = helper.make_graph(nodes, "digits", *ends, weights)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=7)
    onnx.save(model, str(folder / "digits.onnx"))
    np.save(str(folder / "x.npy"), pixels), np.save(str(folder / "y.npy"), labels)
    return 100 * np.mean((features @ last).argmax(1) == labels)


def test_with_no_tensorflow_a_classifier_on_a_sorted_set_has_its_true_accuracy_and_keeps_int8(
    tmp_path, private_extras
):
    true_pct, python = save_classifier(tmp_path), python_with_only_numpy(tmp_path / "venv")
    options = ["--input", tmp_path / "x.npy", "--labels", tmp_path / "y.npy", "--python", python]
    options += ["--out", tmp_path / "out", "--install", "--runs", 1, "--goal", "memory"]
    record, status = record_of(
        "tune", tmp_path / "digits.onnx", *options, *BRIEF_CALLS, env=private_extras, one_core=True
    )
    original, int8 = (by_name(record)[name] for name in ("onnx", "onnx-int8"))
    assert (status, record["tuning"]["not_installed"]) == (0, {})
    assert 90 < values(original)["accuracy_pct"] == pytest.approx(true_pct, abs=0.05)
    assert int8["status"] == "ok", int8["reason"]
    assert int8["accuracy"]["task"]["inputs"] == 4900
    assert (
        int8["metrics"]["accuracy_pct"]["low"] < true_pct < int8["metrics"]["accuracy_pct"]["high"]
    )
    assert subprocess.call([python, "-I", str(tmp_path / "out" / "load.py")]) == 0
