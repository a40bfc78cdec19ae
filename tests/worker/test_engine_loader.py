"""Engines that people bring: of open shapes, of an implicit batch, and from Ultralytics."""

import json
import os
import subprocess
import sys

import pytest
from onnx import TensorProto

from tests.support.cli import CHECKOUT, alarms, findings_by_id, jetbench, record_of, refusal
from tests.support.engines import on, python_with_only_numpy, run_python, small_network
from tests.support.tensorrt_board import install

CALLS = """
import sys, numpy as np, onnxruntime
from jetbench.worker.runtimes.tensorrt_engine import Model
Model.start_device({})
model = Model(sys.argv[1], {})
session = onnxruntime.InferenceSession(sys.argv[2], providers=["CPUExecutionProvider"])
print(model.inputs[0], model.usual_inputs["shapes"]["frames"][0])
kept = []
for rows in (1, 4, 2):
    feed = {"frames": np.float32(np.random.rand(rows, 3, 32, 32) * 255).transpose(0, 2, 3, 1)}
    feed["frames"] = feed["frames"] if rows > 1 else np.ascontiguousarray(feed["frames"])
    feed["frames"].flags.writeable = False
    kept.append((model(feed), session.run(["near", "far"], feed)))
for actual, expected in kept:
    np.testing.assert_allclose([actual["near"], actual["far"]], expected, atol=1e-4)
try:
    model({"frames": np.zeros((5, 32, 32, 3))})
except ValueError as error:
    print(error)
"""
FROM_A_VENV = """
import sys
from jetbench.worker.runtimes import tensorrt_bindings
tensorrt_bindings._SYSTEM_PACKAGES = sys.argv[1] + "/python{}/dist-packages"
print(tensorrt_bindings.bindings().__version__, any("dist-packages" in each for each in sys.path))
"""


def engine_of(board, folder, *options):
    onnx, engine = small_network(folder / "m.onnx", TensorProto.FLOAT), folder / "m.plan"
    command = [str(board.bin / "trtexec"), f"--onnx={onnx}", f"--saveEngine={engine}", *options]
    subprocess.run(command, env={**os.environ, **board.environment}, check=True)
    return engine


def python_on(board, python, *arguments):
    path = os.pathsep.join([str(CHECKOUT), board.environment["PYTHONPATH"]])
    return run_python(python, {**board.environment, "PYTHONPATH": path}, "-c", *arguments)[1]


@pytest.mark.parametrize("version, usual", [("8.0", 2), ("8.5", 2), ("10.3", 2), ("8.2", 1)])
def test_it_takes_each_batch_of_its_profile_and_keeps_earlier_results(tmp_path, version, usual):
    board = install(tmp_path / "board", version)
    shapes = (
        f"--{n}Shapes=frames:{rows}x32x32x3" for n, rows in (("min", 1), ("opt", 2), ("max", 4))
    )
    engine = engine_of(board, tmp_path, *shapes)
    if version == "8.2":
        board.implicit_batch_engine(tmp_path / "m.onnx", engine, 4)
    assert python_on(board, sys.executable, CALLS, engine, tmp_path / "m.onnx").splitlines() == [
        f"frames: float32[?,32,32,3] {usual}",
        "The engine takes frames as [1, 32, 32, 3] to [4, 32, 32, 3], not [5, 32, 32, 3].",
    ]


def test_a_venv_finds_the_systems_bindings_or_says_which_python_has_them(tmp_path):
    board, python = install(tmp_path / "board", "8.5"), python_with_only_numpy(tmp_path / "venv")
    system = tmp_path / "python{}.{}".format(*sys.version_info)
    system.mkdir()
    board.site.rename(system / "dist-packages")
    assert python_on(board, python, FROM_A_VENV, tmp_path) == "8.5.2.2 False\n"
    system.rename(tmp_path / "python3.5")
    assert "bindings here are for python3.5" in python_on(board, python, FROM_A_VENV, tmp_path)


@pytest.mark.once
def test_an_engine_of_ultralytics_is_a_model_for_every_command(tmp_path):
    board = install(tmp_path / "board", "10.3", "orin-nano")
    plan, header = (
        engine_of(board, tmp_path),
        json.dumps({"version": "8.3.1", "names": ["é"] * 999}),
    )
    engine, options = tmp_path / "yolo.bin", {"env": on(board, tmp_path)}
    engine.write_bytes(len(header).to_bytes(4, "little") + header.encode() + plan.read_bytes())
    record, status = record_of("inspect", engine, **options)
    assert (status, record["model"]["saved_by"]) == (0, "Ultralytics 8.3.1")
    briefly = "--runs", 1, "--duration", 0.2
    done = jetbench(
        "infer", engine, *briefly, "--details", "--save", tmp_path / "r.json", **options
    )
    assert f"Layers ({record['graph']['layers']}, with" in done.stdout and "edges" in done.stdout
    assert not alarms(json.loads((tmp_path / "r.json").read_text()))
    record, _ = record_of("compare", engine, plan, "--runs", 2, "--duration", 0.1, **options)
    assert [(each["status"], each["device"]) for each in record["results"]] == [("ok", "gpu")] * 2
    (tmp_path / "s.yaml").write_text(
        "{models: [{path: m.plan, duration: 0.1}], runs: 1, busy_above: 100%}"
    )
    record, _ = record_of("run", tmp_path / "s.yaml", "--store", tmp_path / "h.sqlite", **options)
    assert (record["verdict"], record["results"][0]["variant"]) == ("no-baseline", "tensorrt")
    assert "only on the GPU" in refusal("load-time", plan, "--device", "cpu", **options)
    install(board.folder, "8.5", "orin-nano")
    record, status = record_of("load-time", plan, **options)
    assert status == 3 and "tftrt-engine-not-portable" in findings_by_id(record)
