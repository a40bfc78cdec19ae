"""`prepare` on a desktop, and `tune` of its folder where there is no TensorFlow."""

import json

import numpy as np
import onnx
import onnxruntime
import pytest
from onnx import TensorProto, helper

from jetbench.runtimes.tensorrt_parsers import TARGETS, misread, obstacles, opsets_for
from tests.support.cli import BRIEF_CALLS, findings_by_id, jetbench, record_of, refusal
from tests.support.engines import (
    by_name,
    python_with_only_numpy,
    run_python,
    save_onnx,
    small_network,
)
from tests.support.tensorrt_board import install

CALL = """
import sys, numpy as np
sys.path.insert(0, sys.argv[1])
from load import load
np.savez(sys.argv[3], **load()({"frames": np.load(sys.argv[2])}))
"""


@pytest.mark.xdist_group("tensorflow in this process")
def test_a_two_stage_detector_reaches_jetpack_4_and_gives_the_originals_answers(
    detectors, tmp_path, private_extras
):
    from jetbench.worker.runtimes import tf_session

    blocks = np.random.RandomState(0).randint(0, 256, (9, 4, 6, 3)).astype(np.uint8)
    pictures, unseen = blocks[1:].repeat(16, 1).repeat(16, 2), blocks[:1].repeat(25, 1).repeat(9, 2)
    np.save(str(tmp_path / "x.npy"), pictures), np.save(str(tmp_path / "new.npy"), unseen)
    options = "--for", "jetpack4", "--input", tmp_path / "x.npy", "--out", tmp_path / "made"
    record, status = record_of("prepare", detectors / "two_stage", *options, env=private_extras)
    assert (status, record["preparation"]["obstacles"]) == (0, [])
    folder = tmp_path / "on the board"
    (tmp_path / "made").rename(folder)
    assert str(tmp_path) not in (folder / "prepared.json").read_text()
    for name in ("model.onnx", "model-2.onnx"):
        model = onnx.load(str(folder / name))
        onnx.checker.check_model(model)
        assert model.opset_import[0].version == 11
        assert not {n.op_type for n in model.graph.node} & {"Loop", "NonMaxSuppression", "NonZero"}
        for tensor in (each.type.tensor_type for each in [*model.graph.input, *model.graph.output]):
            assert tensor.elem_type == TensorProto.FLOAT
            assert tensor.shape.dim and all(size.dim_value for size in tensor.shape.dim)

    python, board = python_with_only_numpy(tmp_path / "venv"), install(tmp_path / "board", "8.0")
    expected = tf_session.Model(str(detectors / "two_stage"), {})({"frames": unseen})
    for own, options, winner in (
        ({}, ["--install"], "split-onnx-cpu"),
        (board.environment, ["--runtime", "tensorrt"], "split-tensorrt-fp32"),
    ):
        options += ["--python", python, "--budget", 0.1, *BRIEF_CALLS]
        variables = {**own, **private_extras}
        record, status = record_of("tune", folder, *options, env=variables)
        assert (status, by_name(record)[winner]["accuracy"]["passed"]) == (0, True)
        files = f"{folder}-tuned", tmp_path / "new.npy", tmp_path / "y.npz"
        assert run_python(python, variables, "-c", CALL, *files) == (0, "")
        for name, array in np.load(str(files[-1])).items():
            np.testing.assert_allclose(array, expected[name], atol=1e-3)
    install(board.folder, "10.3", "orin-nano")
    assert run_python(python, board.environment, f"{folder}-tuned/load.py", "--rebuild")[0] == 0
    assert len(board.builds()) == 4


@pytest.mark.once
def test_the_ops_in_the_way_are_named_for_each_jetpack(tmp_path):
    more = [("Sign", ["raw"], "signs"), ("Mod", ["raw", "signs"], "far", {"fmod": 1})]
    model = small_network(tmp_path / "m.onnx", more=more)
    done = jetbench("prepare", model, "--for", "JetPack 4.6", "--out", tmp_path / "out")
    assert done.returncode == 1 and "cannot become an engine on JetPack 4" in done.stdout
    assert "1 Mod: from TensorRT 8.5, in JetPack 5.1\n" in done.stdout
    record, status = record_of("prepare", model, "--for", "jetpack5", "--out", tmp_path / "out")
    assert (status, record["preparation"]["networks"][0]["inputs"][0]["dtype"]) == (0, "float32")
    assert "JetPack 5.1 or later" in findings_by_id(record)["tensorrt-op-unsupported"]["fix"]
    assert json.loads((tmp_path / "out" / "prepared.json").read_text())["for"] == "jetpack5"


@pytest.mark.once
def test_what_cannot_be_prepared_is_refused_with_the_cause(models, detectors, tmp_path):
    options = "--for", "jetpack6", "--out", tmp_path / "out"
    (tmp_path / "m.engine").write_bytes(b"ftrt" + bytes(99))
    assert "is a TensorRT engine" in refusal("prepare", tmp_path / "m.engine", *options)
    assert "is TFLite" in refusal("prepare", detectors / "resizing.tflite", *options)
    assert "one batch size" in refusal("prepare", models / "cnn", *options, "--batch", "1,2")


def fitted(tmp_path, nodes, dtype, weights=(), opset=13, opsets=(11, 13)):
    from jetbench.worker.converters import tensorrt_onnx

    ends = [("x", dtype, ["n", 1, 4, 4])], [("y", TensorProto.FLOAT, None)]
    path = save_onnx(tmp_path / "m.onnx", nodes, *ends, weights, opset)
    source = {"path": str(path), "inputs": {"x": "x"}}
    request = {"source": source, "opsets": opsets, "shapes": {"x": [2, 1, 4, 4]}}
    return tensorrt_onnx.convert({**request, "folder": str(tmp_path)})["network"]


@pytest.mark.parametrize(
    "side, use", [(12, "Resize"), (7, "Resize (centred)"), (3, "Resize (centred)")]
)
def test_tensorflows_nearest_resize_is_reworded_and_picks_the_same_pixels(tmp_path, side, use):
    way = {"coordinate_transformation_mode": "tf_half_pixel_for_nn", "nearest_mode": "floor"}
    weights = {"none": np.float32([]), "sizes": np.int64([2, 1, side, side])}
    node = ("Resize", ["x", "none", "none", "sizes"], "y", way)
    assert list(fitted(tmp_path, [node], TensorProto.FLOAT, weights, opset=11)["ops"]) == [use]
    x = np.arange(32, dtype="float32").reshape(2, 1, 4, 4)
    session = onnxruntime.InferenceSession(
        str(tmp_path / "model.onnx"), providers=["CPUExecutionProvider"]
    )
    picked = ((np.arange(side) + 0.5) * 4 // side).astype(int)
    np.testing.assert_array_equal(session.run(None, {"x": x})[0], x[:, :, picked][..., picked])


@pytest.mark.parametrize("steps, is_misread", [("", True), ("count", False)])
def test_a_loop_that_gathers_results_needs_its_number_of_steps(steps, is_misread):
    from jetbench.worker.converters.onnx_uses import uses_in

    loop = helper.make_node("Loop", [steps, "going", "state"], ["last", "gathered"])
    uses = list(uses_in(helper.make_graph([loop], "g", [], [])))
    assert (
        bool(misread(uses, "10.3"))
        == bool(obstacles({uses[0]: 1}, TARGETS["jetpack7"]))
        == is_misread
    )
    assert [bool(misread(["NonMaxSuppression"], each)) for each in ("8.2.1", "8.5.2")] == [
        True,
        False,
    ]


def test_bytes_that_an_op_needs_are_named_and_bytes_that_are_only_moved_are_gone(tmp_path):
    cast = ("Cast", ["moved"], "y", {"to": TensorProto.FLOAT})
    moved = fitted(tmp_path, [("Transpose", ["x"], "moved"), cast], TensorProto.UINT8)
    assert moved["inputs"] == [{"name": "x", "dtype": "float32", "shape": [2, 1, 4, 4]}]
    assert (set(moved["ops"]), moved["outputs"][0]["shape"]) == (
        {"Transpose", "Cast"},
        [4, 4, 1, 2],
    )
    pooling = ("MaxPool", ["x"], "moved", {"kernel_shape": [2, 2]})
    assert "Cast (to uint8)" in fitted(tmp_path, [pooling, cast], TensorProto.UINT8)["ops"]


@pytest.mark.parametrize(
    "node, first",
    [
        (("Pad", ["x", "pads"], "y"), []),
        (("Pad", ["x", "pads"], "y", {"mode": "reflect"}), ["8.2"]),
        (("Resize", ["x", "", "scales"], "y", {"mode": "linear"}), ["8.0"]),
        (("Resize", ["x", "", "scales"], "y", {"mode": "cubic"}), ["8.5"]),
        (("Det", ["x"], "y"), [None]),
    ],
)
def test_the_way_an_op_is_used_decides_which_parser_takes_it(tmp_path, node, first):
    weights = {"pads": np.int64([0, 0, 1, 1] * 2), "scales": np.float32([1, 1, 2, 2])}
    uses = fitted(tmp_path, [node], TensorProto.FLOAT, weights)["ops"]
    assert [each["first_tensorrt"] for each in obstacles(uses, TARGETS["jetpack4"])] == first


def test_a_network_is_known_by_what_it_computes_and_not_by_its_names(tmp_path):
    from jetbench.worker.converters.onnx_fingerprint import fingerprint

    def of(inner="a", weight=1, axis=1, operands=1):
        nodes = [("Sub", ["x", "w"][::operands], inner), ("Softmax", [inner], "y", {"axis": axis})]
        ends = ([(name, TensorProto.FLOAT, [2, 2])] for name in "xy")
        path = save_onnx(tmp_path / "m.onnx", nodes, *ends, {"w": np.float32([weight, 0])})
        return fingerprint(onnx.load(str(path)))

    assert of(inner="b") == of() and len({of(), of(weight=2), of(axis=0), of(operands=-1)}) == 4


def test_an_opset_is_lowered_where_it_can_be_and_tensorrt_7_gets_11(tmp_path):
    assert fitted(tmp_path, [("Abs", ["x"], "y")], TensorProto.FLOAT, opset=15)["opset"] == 13
    assert [opsets_for(version) for version in ("7.1.3", "8.0.1", None)] == [[11, 13], [13], [13]]
