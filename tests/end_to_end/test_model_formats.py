"""Real models of each kind, and the ways in which they fail to load."""

import json
import os
import re
import shutil
import subprocess
import sys
import zipfile

import pytest

from jetbench import doctor
from tests.support.cli import ASCII_LOCALE, alarms, findings_by_id, record_of, refusal, values

BRIEFLY = ("--runs", 1, "--duration", 0.2, "--no-call-styles")


def inputs_of(result):
    return {each["name"]: (each["dtype"], each["shape"]) for each in result["inputs"]}


@pytest.mark.stack
@pytest.mark.parametrize(
    "name, variant, shape",
    [
        ("cnn.keras", "tf.function", [3, 32, 32, 3]),
        ("tf1", "signature", [3, 3]),
        ("frozen.pb", "frozen-graph", [3, 16, 16, 3]),
        ("model.tflite", "tflite", [3, 16, 16, 3]),
    ],
)
def test_each_format_is_measured(models, name, variant, shape):
    record, status = record_of("infer", models / name, *BRIEFLY, "--batch", 3, "--no-trace")
    (result,) = record["results"]
    assert (status, alarms(record)) == (0, set())
    assert (result["variant"], result["device"], result["batch"]) == (variant, "cpu", 3)
    assert [each["shape"] for each in result["inputs"]] == [shape]
    assert values(result)["latency_p50_ms"] > 0


@pytest.mark.stack
def test_a_path_with_brackets_and_accents_loads_in_an_ascii_locale(models, tmp_path):
    awkward = tmp_path / os.fsdecode("mod\xe8le [1]".encode())
    shutil.copytree(str(models / "cnn"), str(awkward))
    assert record_of("load-time", awkward, "--runs", 1, env=ASCII_LOCALE)[1] == 0


@pytest.mark.stack
def test_integer_bool_and_string_inputs_are_generated(models):
    record, status = record_of("infer", models / "mixed", *BRIEFLY, "--no-trace")
    assert (status, alarms(record)) == (0, set())
    assert inputs_of(record["results"][0]) == {
        "flag": ("bool", []),
        "ids": ("int64", [1, 4]),
        "text": ("string", [1]),
    }


@pytest.mark.once
def test_a_detectors_size_is_guessed_with_a_warning_or_taken_from_its_frames(models):
    guessed, _ = record_of("load-time", models / "detector", "--runs", 1)
    assert "--shape image=1,224,224,3" in findings_by_id(guessed)["input-shape-guessed"]["fix"]
    given, _ = record_of(
        "infer", models / "detector", *BRIEFLY, "--input", models / "frames", "--no-trace"
    )
    result = given["results"][0]
    assert alarms(given) == set()
    assert inputs_of(result) == {"image": ("uint8", [1, 48, 64, 3])}
    assert result["samples"] == {"used": 3, "available": 3}


@pytest.mark.stack
def test_a_custom_layer_is_named_and_loads_once_its_file_is_imported(models):
    failed, status = record_of("load-time", models / "custom.h5")
    assert (status, alarms(failed)) == (3, {"custom-layer-missing"})
    assert "Doubler" in failed["findings"][0]["evidence"]
    assert "--import my_layers.py" in failed["findings"][0]["fix"]
    options = "--runs", 1, "--import", models / "my_layers.py"
    assert record_of("load-time", models / "custom.h5", *options)[1] == 0


@pytest.mark.stack
def test_a_model_from_a_newer_keras_says_so(tmp_path):
    with zipfile.ZipFile(str(tmp_path / "future.keras"), "w") as archive:
        archive.writestr("metadata.json", json.dumps({"keras_version": "9.1.0"}))
        archive.writestr("config.json", json.dumps({"class_name": "Functional", "config": {}}))
    record, status = record_of("load-time", tmp_path / "future.keras")
    assert (status, alarms(record)) == (3, {"model-newer-than-runtime"})
    assert "Keras 9.1.0 saved the model" in record["findings"][0]["evidence"]


@pytest.mark.stack
def test_weights_alone_are_refused_with_the_next_step(models):
    assert "holds only weights" in refusal("load-time", models / "cnn.weights.h5")


@pytest.mark.stack
def test_truncated_variables_are_called_that(models, tmp_path):
    shutil.copytree(str(models / "cnn"), str(tmp_path / "cnn"))
    os.truncate(str(tmp_path / "cnn/variables/variables.data-00000-of-00001"), 600)
    assert "truncated or damaged" in refusal("load-time", tmp_path / "cnn")


@pytest.mark.stack
def test_a_shape_that_only_the_graph_rejects_gets_one_message(models):
    message = refusal("infer", models / "picky", "--shape", "2,3")
    assert "rejected the inputs x: float32[2, 3]" in message
    assert re.search(r"It said: (Matrix size-incompatible|In\[0\] mismatch).*\[7,2\]", message)


@pytest.mark.once
def test_a_model_that_cannot_be_called_still_has_a_load_time(models):
    record, status = record_of("load-time", models / "no_signature", "--runs", 1)
    figures = values(record["results"][0])
    assert (status, "load_s" in figures, "ready_s" in figures) == (0, True, False)
    assert any("no signature" in unchecked["reason"] for unchecked in record["unchecked"])


@pytest.mark.once
def test_a_gpu_that_is_asked_for_and_missing_is_a_failure(models):
    hidden = {"CUDA_VISIBLE_DEVICES": "-1"}
    record, status = record_of("infer", models / "cnn", "--device", "gpu", env=hidden)
    assert (status, record["results"][0]["metrics"]) == (3, {})
    assert "sees no GPU" in record["results"][0]["reason"]


def test_an_interpreter_without_tensorflow_is_refused(models, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", str(tmp_path)], check=True)
    assert "has no tensorflow" in refusal(
        "infer", models / "cnn", "--python", tmp_path / "bin/python"
    )


@pytest.mark.stack
def test_an_onnx_file_is_measured_and_its_provider_named(tmp_path):
    onnx = pytest.importorskip("onnx")
    make = onnx.helper
    ends = [make.make_tensor_value_info(n, onnx.TensorProto.FLOAT, ["batch", 4]) for n in "xy"]
    graph = make.make_graph([make.make_node("Relu", ["x"], ["y"])], "relu", ends[:1], ends[1:])
    model = make.make_model(graph, ir_version=7, opset_imports=[make.make_opsetid("", 13)])
    onnx.save(model, str(tmp_path / "relu.onnx"))
    record, status = record_of("infer", tmp_path / "relu.onnx", *BRIEFLY, "--batch", "1,2")
    assert [(each["batch"], each["provider"]) for each in record["results"]] == [
        (1, "CPUExecutionProvider"),
        (2, "CPUExecutionProvider"),
    ]
    assert (status, inputs_of(record["results"][1])) == (0, {"x": ("float32", [2, 4])})


@pytest.mark.stack
def test_a_built_in_layer_that_keras_3_cannot_revive_is_not_called_custom(tmp_path):
    h5py = pytest.importorskip("h5py")
    if not doctor(quick=True).stack.get("keras", {}).get("version", "").startswith("3"):
        pytest.skip("Keras 2 reads its own files")
    lstm = {"class_name": "LSTM", "config": {"name": "lstm", "units": 2}}
    layers = [{"class_name": "Bidirectional", "config": {"name": "both", "layer": lstm}}]
    config = {"class_name": "Sequential", "config": {"name": "old", "layers": layers}}
    with h5py.File(str(tmp_path / "old.h5"), "w") as file:
        file.attrs.update(keras_version="2.5.0", model_config=json.dumps(config))
    record, status = record_of("load-time", tmp_path / "old.h5")
    assert (status, alarms(record)) == (3, {"keras3-legacy-model"})
