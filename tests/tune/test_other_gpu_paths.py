"""TF-TRT and ONNX Runtime's TensorRT provider, as far as they go without TensorRT."""

import inspect
import shutil

import numpy as np
import onnx
import pytest
from onnx import TensorProto

from jetbench.rules.logs.failures import causes_in
from tests.support.engines import save_onnx, small_network

in_this_process = pytest.mark.xdist_group("tensorflow in this process")


@pytest.fixture
def tf_trt(monkeypatch):
    monkeypatch.setenv("TF_TRT_ALLOW_ENGINE_NATIVE_SEGMENT_EXECUTION", "1")  # Importing sets it.
    from jetbench.worker.converters import tf_trt

    return tf_trt


@pytest.mark.stack
@in_this_process
def test_tf_trt_takes_our_parameters_and_leaves_a_detectors_surroundings_out(
    tf_trt, models, detectors
):
    converting = tf_trt.trt_convert
    converting.TrtConversionParams(max_workspace_size_bytes=1, minimum_segment_size=3)
    assert (
        tf_trt.batch_options("8.6.1") == {} and tf_trt.batch_options("10.3.0")["use_dynamic_shape"]
    )
    inspect.signature(converting.TrtGraphConverterV2).bind(**tf_trt.batch_options("10.3.0"))
    assert tf_trt.outside_the_networks(str(models / "cnn")) == ([], 3)
    denied, smallest = tf_trt.outside_the_networks(str(detectors / "ssd"))
    assert {"ResizeBilinear", "TopKV2"} <= set(denied) and "Conv2D" not in denied and smallest > 3


@pytest.mark.stack
@in_this_process
def test_an_engine_that_is_absent_or_empty_is_not_called_tensorrt(tf_trt, models, tmp_path):
    path = tmp_path / "model"
    shutil.copytree(str(models / "cnn"), str(path))
    with pytest.raises(ValueError, match="made no engine"):
        tf_trt.require_engines(str(path))

    def convolutions(saved):
        functions = saved.meta_graphs[0].graph_def.library.function
        return [n for f in functions for n in f.node_def if n.op in ("Conv2D", "TRTEngineOp")]

    saved = tf_trt.parse_saved_model(str(path))
    (path / "assets").mkdir(exist_ok=True)
    for node in convolutions(saved):
        node.op = "TRTEngineOp"
        (path / "assets" / f"trt-serialized-engine.{node.name.rpartition('/')[2]}").touch()
    (path / "saved_model.pb").write_bytes(saved.SerializeToString())
    with pytest.raises(ValueError, match="did not build"):
        tf_trt.require_engines(str(path))
    for asset in (path / "assets").iterdir():
        asset.write_bytes(b"built")
    tf_trt.require_engines(str(path))
    tf_trt.forbid_building(str(path))
    flags = [
        n.attr["_allow_build_at_runtime"] for n in convolutions(tf_trt.parse_saved_model(str(path)))
    ]
    assert {(flag.WhichOneof("value"), flag.b) for flag in flags} == {("b", False)}


def test_a_run_that_falls_back_to_tensorflow_is_seen():
    said = "W trt_engine_op.cc:847] TF-TRT Warning: Engine retrieval failed. Running native segment"
    assert "tftrt-native-fallback" in causes_in(said)


def test_every_value_that_a_partition_could_take_has_a_shape(tmp_path):
    from jetbench.worker.converters.onnx_engines import with_every_shape

    nodes = [
        ("NonZero", ["x"], "places"),
        ("Squeeze", ["places"], "rank unknown"),
        ("Cast", ["rank unknown"], "y", {"to": TensorProto.FLOAT}),
    ]
    ends = [("x", TensorProto.FLOAT, [4])], [("y", TensorProto.FLOAT, None)]
    model = onnx.load(str(save_onnx(tmp_path / "m.onnx", nodes, *ends)))
    graph = with_every_shape(model, {"x": np.float32([1, 0, 2, 3])}).graph
    sizes = {each.name: each.type.tensor_type.shape.dim for each in graph.value_info}
    assert [len(sizes[name]) for name in ("places", "rank unknown")] == [2, 1]
    assert all(size.WhichOneof("value") for shape in sizes.values() for size in shape)
    assert [each.name for each in graph.output] == ["y"]


def test_the_provider_is_given_no_path_to_key_its_engines_on(tmp_path, monkeypatch):
    from jetbench.worker.runtimes import onnx_runtime

    given, real = [], onnx_runtime.onnxruntime.InferenceSession

    def session(model, options, providers):
        given.extend([model, providers])
        return real(model, options, providers[-1:])

    names = [f"{name}ExecutionProvider" for name in ("Tensorrt", "CUDA", "CPU")]
    monkeypatch.setattr(onnx_runtime.onnxruntime, "InferenceSession", session)
    monkeypatch.setattr(onnx_runtime.onnxruntime, "get_available_providers", lambda: names)
    content = small_network(tmp_path / "model.onnx").read_bytes()
    with pytest.raises(RuntimeError, match="could not start TensorRT"):
        onnx_runtime.Model(str(tmp_path), {"tensorrt": True, "workspace_bytes": 1})
    assert given[0] == content and given[1][0][1]["trt_engine_cache_path"] == str(
        tmp_path / "engines"
    )
