"""The stand-ins for TensorRT refuse what the real one refuses."""

import ctypes
import importlib
import json
import os
import signal
import subprocess
import sys

import numpy as np
import pytest
from onnx import TensorProto, helper, numpy_helper

from tests.support.tensorrt_board import install

VERSIONS = ["8.0", "8.2", "8.5", "10.3"]
X = np.array([[0.1, 1.7, -3.3, 100.01]], "float32")


def model(nodes=None, shape=(1, 4), kind=TensorProto.FLOAT, outputs="yz"):
    nodes = nodes or [("Relu", "x", "y", {}), ("Neg", "y", "z", {})]
    graph = helper.make_graph(
        [helper.make_node(op, list(i), [o], name=op.lower(), **more) for op, i, o, more in nodes],
        "graph",
        [helper.make_tensor_value_info("x", kind, shape)],
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
        [numpy_helper.from_array(np.zeros(4, "int64"), "p")],
    )
    opsets = [helper.make_opsetid("", 13)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=7).SerializeToString()


class Rig:
    """A board whose stand-ins run in this process, which is quicker."""

    def __init__(self, folder, version, module="xavier-nx", **faults):
        forget()
        self.folder, self.board = folder, install(folder, version, module, **faults)
        self.trt = importlib.import_module("tensorrt")
        self.cuda = ctypes.CDLL(str(self.board.lib / "libcudart.so"))
        self.cuda.cudaMemcpy.argtypes = [ctypes.c_void_p] * 2 + [ctypes.c_size_t, ctypes.c_int]
        self.messages = messages = []

        class Logger(self.trt.ILogger):
            def log(self, severity, text):
                messages.append(text)

        self.logger = Logger()

    def trtexec(self, *options, onnx=None):
        """The engine, or None."""
        source, engine = self.folder / "m.onnx", self.folder / "m.engine"
        source.write_bytes(onnx or model())
        main = importlib.import_module("tensorrt._standin.trtexec").main
        failed = main(f"--onnx={source}", f"--saveEngine={engine}", *options)
        return None if failed else engine.read_bytes()

    def load(self, data):
        return self.trt.Runtime(self.logger).deserialize_cuda_engine(data)

    def upload(self, array):
        address = ctypes.c_void_p()
        assert self.cuda.cudaMalloc(ctypes.byref(address), ctypes.c_size_t(array.nbytes)) == 0
        assert self.cuda.cudaMemcpy(address, array.ctypes.data, array.nbytes, 1) == 0
        return address.value

    def run(self, data):
        engine, result = self.load(data), np.empty_like(X)
        buffers = {name: self.upload(X) for name in engine}
        assert engine.create_execution_context().execute_v2(list(buffers.values()))
        assert self.cuda.cudaMemcpy(result.ctypes.data, buffers["y"], X.nbytes, 2) == 0
        return result

    def calibrate(self, batches, base="IInt8EntropyCalibrator2"):
        trt, caches, batches = self.trt, [], ([self.upload(batch)] for batch in batches)

        class Calibrator(getattr(trt, base)):
            get_batch_size = staticmethod(lambda: 1)
            read_calibration_cache = staticmethod(lambda: None)
            get_batch = staticmethod(lambda names: next(batches, None))
            write_calibration_cache = staticmethod(lambda cache: caches.append(bytes(cache)))

        builder = trt.Builder(self.logger)
        network, config = builder.create_network(1), builder.create_builder_config()
        assert trt.OnnxParser(network, self.logger).parse(model())
        config.set_flag(trt.BuilderFlag.INT8)
        config.int8_calibrator = Calibrator()
        if builder.build_serialized_network(network, config) is None:
            return None
        (self.folder / "cache").write_bytes(caches[0])
        return f"--calib={self.folder / 'cache'}"


def forget():
    for name in [name for name in sys.modules if name.split(".")[0] == "tensorrt"]:
        del sys.modules[name]
    importlib.invalidate_caches()


@pytest.fixture
def rig(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(str(tmp_path / "site"))
    yield lambda *arguments, **faults: Rig(tmp_path, *arguments, **faults)
    forget()


def command(board, *arguments):
    return subprocess.run(
        list(map(str, arguments)),
        env={**os.environ, **board.environment},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        universal_newlines=True,
    )


@pytest.mark.parametrize("version", VERSIONS)
def test_precision_changes_the_numbers(rig, version):
    board, exact = rig(version), np.maximum(X, 0)
    assert list(board.load(board.trtexec())) == ["z", "x", "y"]
    assert (board.run(board.trtexec()) == exact).all()
    assert (board.run(board.trtexec("--fp16")) == exact.astype("float16")).all()
    assert board.run(board.trtexec("--int8")).max() == pytest.approx(2)
    calibrated = board.trtexec("--int8", board.calibrate([X, X / 2]))
    assert 0 < abs(board.run(calibrated) - exact).max() < 0.4
    assert board.board.calibrations() == [2]


def test_a_calibration_needs_batches_and_its_cache_does_not_travel(rig):
    board = rig("8.2")
    assert board.calibrate([]) is None
    assert board.calibrate([X[:, :2]]) is None
    assert not board.trtexec("--int8", board.calibrate([X], "IInt8MinMaxCalibrator"))
    option = board.calibrate([X])
    assert not rig("8.5").trtexec("--int8", option)


@pytest.mark.parametrize(
    "version, options, words",
    [
        ("8.2", "--memPoolSize=workspace:512", "Unknown option: --memPoolSize"),
        ("8.5", "--skipInference", "Unknown option: --skipInference"),
        ("10.3", "--workspace=512", "Unknown option: --workspace 512"),
        ("10.3", "--buildOnly", "Unknown option"),
        ("8.0", "--fp16 --fp16", "Unknown option"),
        ("8.0", "--shapes=x:1x4", "Static model"),
        ("8.2", "--shapes=w:1x4", "Cannot find input tensor"),
        ("8.2", "--minShapes=x:1x4", "Must specify only"),
        ("8.5", "--useDLACore=2 --allowGPUFallback", "2 not available"),
        ("10.3", "--useDLACore=0", "GPU fallback is not enabled"),
    ],
)
def test_options_that_fail(rig, capsys, version, options, words):
    assert not rig(version).trtexec(*options.split())
    out, err = capsys.readouterr()
    assert "&&&& FAILED" in out and words in err


CAST = [("Cast", "x", "y", {"to": 1})]
TURNED = [("Transpose", "x", "t", {}), ("Cast", "t", "y", {"to": 1})]
PAD = [("Abs", "p", "q", {}), ("Pad", "xq", "y", {})]


@pytest.mark.parametrize(
    "nodes, kind, refuses, takes, words",
    [
        ([("Round", "x", "y", {})], 1, "8.0", "8.2", 'node number 0 [Round -> "y"]'),
        ([("Det", "x", "y", {})], 1, "10.3", None, "Plugin not found"),
        (PAD, 1, "8.0", "8.2", "pads is required to be an initializer"),
        (CAST, 2, "8.2", "8.5", "Unsupported ONNX data type: UINT8 (2)"),
        (TURNED, 2, "8.5", None, "UINT8"),
        (TURNED, 2, "10.3", None, "UINT8"),
    ],
)
def test_what_the_parser_lacks(rig, capsys, nodes, kind, refuses, takes, words):
    data = model(nodes, kind=kind, outputs="y")
    assert not rig(refuses).trtexec(onnx=data)
    assert words in capsys.readouterr().err
    assert not takes or rig(takes).trtexec(onnx=data)


@pytest.mark.parametrize("version, name", [("8.5", "INT32"), ("10.3", "INT64")])
def test_int64_is_narrowed_before_10(rig, version, name):
    board = rig(version)
    engine = board.load(board.trtexec(onnx=model(CAST, kind=TensorProto.INT64, outputs="y")))
    assert engine.get_tensor_dtype("x").name == name


def test_layers_fall_back_from_the_dla(rig, capsys):
    options = "--useDLACore=0", "--allowGPUFallback"
    assert rig("8.5").trtexec(*options)
    out, err = capsys.readouterr()
    assert "[DlaLayer] {ForeignNode[relu]}" in out and "[GpuLayer] NEG: neg" in out
    assert "Layer 'neg' (NEG): Unsupported on DLA" in err
    assert rig("10.3").trtexec(*options, "--memPoolSize=workspace:512MiB")
    out = capsys.readouterr().out
    assert "Layer]" not in out and "sufficient workspace" in out


def test_a_timing_cache_follows_a_good_build_and_must_be_whole(rig, tmp_path, capsys):
    cache = tmp_path / "timing"
    option = f"--timingCacheFile={cache}"
    assert not rig("8.2", build_fault="silent").trtexec(option)
    assert "[E]" not in capsys.readouterr().err
    assert not rig("8.2", build_fault="no tactic").trtexec(option)
    assert "Error Code 10" in capsys.readouterr().err and not cache.exists()
    board = rig("8.2")
    assert board.trtexec(option) and board.trtexec(option)
    cache.write_bytes(cache.read_bytes()[:-3])
    assert not board.trtexec(option)
    damaged = cache.read_bytes()
    assert rig("10.3").trtexec(option) and cache.read_bytes() == damaged


def test_engines_do_not_travel(rig):
    data = rig("8.5", "orin-nx").trtexec()
    for version, module, changed, loads, words in [
        ("8.2", "orin-nx", data, False, "Version tag does not match"),
        ("10.3", "orin-nx", data, False, "expecting library version"),
        ("8.5", "xavier-nx", data, False, "incompatible device"),
        ("8.5", "orin-nx", b"\2\0\0\0{}" + data, False, "magicTag"),
        ("8.5", "orin-nx", data[:-1], False, "archive size"),
        ("8.5", "orin-nano", data, True, "different models of devices"),
    ]:
        board = rig(version, module)
        assert (board.load(changed) is not None) == loads
        assert words in board.messages[0]


@pytest.mark.parametrize("version", VERSIONS)
def test_each_version_has_its_own_names(rig, version):
    board = rig(version)
    trt, engine = board.trt, board.load(board.trtexec())
    assert hasattr(engine, "num_bindings") == (version != "10.3")
    for owner, name in [(engine, "num_io_tensors"), (trt, "MemoryPoolType"), (trt, "uint8")]:
        assert hasattr(owner, name) == (version in ("8.5", "10.3"))
    config = trt.Builder(board.logger).create_builder_config()
    with pytest.raises(AttributeError):
        setattr(config, "max_workspace_size" if version == "10.3" else "workspace", 1)
    network = trt.Builder(board.logger).create_network()
    assert trt.OnnxParser(network, board.logger).parse(model()) == (version == "10.3")


def test_execution_checks_its_shapes_and_buffers(rig):
    board = rig("8.5")
    shapes = "--minShapes=x:1x4", "--optShapes=x:1x4", "--maxShapes=x:2x4"
    engine = board.load(board.trtexec(*shapes, onnx=model(shape=("n", 4))))
    context, buffers = engine.create_execution_context(), [board.upload(X) for _ in engine]
    assert engine.get_tensor_shape("y") == (-1, 4) and not context.execute_v2(buffers)
    assert not context.set_input_shape("x", (3, 4))
    assert context.set_input_shape("x", (2, 4)) and context.get_tensor_shape("y") == (2, 4)
    assert not context.execute_v2(buffers)
    assert context.set_binding_shape(1, (1, 4)) and context.execute_v2(buffers)
    assert not context.execute_v2(buffers[:2]) and not context.execute_v2([X.ctypes.data] * 3)
    with pytest.raises(TypeError):
        context.execute_v2([ctypes.c_void_p(address) for address in buffers])
    with pytest.raises(TypeError):
        json.dumps(engine.get_tensor_shape("y"))

    class Profiler(board.trt.IProfiler):
        report_layer_time = staticmethod(lambda name, ms: layers.append(name))

    layers, context.profiler = [], Profiler()
    assert context.execute_v2(buffers) and layers == ["relu", "neg"]


def test_an_engine_can_swap_its_outputs(rig):
    board = rig("8.2", swaps_outputs=True)
    assert (board.run(board.trtexec()) == -np.maximum(X, 0)).all()


def test_cuda_checks_every_copy(rig):
    board = rig("8.2", "nano")
    copy, device, host = board.cuda.cudaMemcpy, board.upload(X), X.copy()
    assert copy(host.ctypes.data, device + 4, 12, 2) == 0
    assert copy(host.ctypes.data, device + 4, 16, 2) and copy(host.ctypes.data, device, 16, 1)
    assert board.cuda.cudaFree(ctypes.c_void_p(device)) == 0
    assert copy(device, host.ctypes.data, 16, 1) and board.cuda.cudaFree(ctypes.c_void_p(device))
    driver, value = ctypes.CDLL(str(board.board.lib / "libcuda.so.1")), ctypes.c_int()
    assert driver.cuDeviceGetAttribute(ctypes.byref(value), 75, 0) == 3
    assert driver.cuInit(0) == driver.cuDeviceGetAttribute(ctypes.byref(value), 75, 0) == 0
    assert value.value == 5


@pytest.mark.once
def test_an_implicit_batch_engine_needs_execute(rig, tmp_path):
    board = rig("8.2")
    (tmp_path / "m.onnx").write_bytes(model())
    board.board.implicit_batch_engine(tmp_path / "m.onnx", tmp_path / "m.engine", 2)
    engine = board.load((tmp_path / "m.engine").read_bytes())
    assert engine.has_implicit_batch_dimension and engine.get_binding_shape(1) == (4,)
    context, buffers = engine.create_execution_context(), [board.upload(X.repeat(2))] * 3
    assert context.execute(2, buffers)
    assert not context.execute(3, buffers) and not context.execute_v2(buffers)


@pytest.mark.once
@pytest.mark.parametrize("version, status", [("8.2", -signal.SIGABRT), ("8.5", 0)])
def test_an_exception_in_a_callback_never_comes_back(tmp_path, version, status):
    code = "import tensorrt as t; t.Runtime(t.ILogger()).deserialize_cuda_engine(b'x')"
    assert command(install(tmp_path, version), sys.executable, "-c", code).returncode == status


@pytest.mark.once
def test_as_programs(tmp_path):
    (tmp_path / "m.onnx").write_bytes(model())
    option = f"--onnx={tmp_path / 'm.onnx'}"
    board = install(tmp_path, "10.3", "agx-orin")
    code = "import sys, tensorrt; sys.exit(any(name[:4] == 'onnx' for name in sys.modules))"
    assert command(board, sys.executable, "-c", code).returncode == 0
    assert "PASSED TensorRT.trtexec [TensorRT v100300]" in command(board, "trtexec", option).stdout
    install(tmp_path, "8.5", build_fault="abort", import_error="libnvdla_compiler.so")
    assert "ImportError: libnvdla" in command(board, sys.executable, "-c", code).stderr
    aborted = command(board, "trtexec", option)
    assert aborted.returncode == -signal.SIGABRT and aborted.stdout.count("&&&&") == 1
    assert board.builds() == [[option], [option]]
