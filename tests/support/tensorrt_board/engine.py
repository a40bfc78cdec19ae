"""The engine file, and running it with ONNX Runtime."""

import ctypes
import functools
import json
import os
import struct
import time
from types import SimpleNamespace

from .facts import BOARD, MAJOR, VERSION, Failure, error, library

_HEADER = struct.Struct("<4sII")  # The magic tag, then the lengths of the JSON and of the ONNX.
_FORMATS = {"8.0": 43, "8.2": 205, "8.5": 232, "10.": 239}


def serialize(plan, model):
    made_on = {key: getattr(BOARD, key) for key in ("version", "gpu", "capability", "sms", "mib")}
    text = json.dumps({**plan, **made_on}).encode()
    magic = b"ptrt" if VERSION < (8, 5) else b"ftrt"
    return _HEADER.pack(magic, len(text), len(model)) + text + model


def deserialize(data, log):
    def refuse(code, kind, text):
        where = "IRuntime::deserializeCudaEngine"
        last = [error(4, "Internal Error", "Engine deserialization failed.", where)]
        raise Failure(error(code, kind, text, where), *(last if MAJOR < 10 else []))

    def check(holds, condition, text):
        if not holds:
            refuse(1, "Serialization", f"Serialization assertion {condition} failed.{text}")

    magic, described, size = _HEADER.unpack(data[: _HEADER.size].ljust(_HEADER.size))
    tag = "magicTagRead == kMAGIC_TAG" if MAJOR < 10 else "header.magicTag == kPLAN_MAGIC_TAG"
    check(magic in (b"ptrt", b"ftrt"), tag, "Magic tag does not match")
    start = _HEADER.size + described
    text = "Size specified in header does not match archive size"
    check(len(data) == start + size, "sizeRead == static_cast<uint64_t>(mEnd - mCurrent)", text)
    plan = SimpleNamespace(**json.loads(data[_HEADER.size : start].decode()))
    if plan.version != BOARD.version:
        ours, its = _FORMATS[BOARD.version[:3]], _FORMATS[plan.version[:3]]
        text = f"Note: Current Version: {ours}, Serialized Engine Version: {its}"
        check(MAJOR >= 10, "safeVersionRead == version", f"Version tag does not match. {text}")
        text = "The engine plan file is not compatible with this version of TensorRT, expecting "
        text += f"library version {BOARD.version} got {plan.version}, please rebuild."
        refuse(6, "API Usage Error", text)
    if plan.capability != BOARD.capability:
        text = "The engine plan file is generated on an incompatible device, expecting compute "
        text += f"{BOARD.capability} got compute {plan.capability}, please rebuild."
        refuse(6, "API Usage Error", text)
    if plan.precision == "dla" and not BOARD.dla_cores:
        refuse(1, "Internal Error", "The engine has DLA layers, but no DLA core is available.")
    if (plan.gpu, plan.sms, plan.mib) != (BOARD.gpu, BOARD.sms, BOARD.mib):
        text = "Using an engine plan file across different models of devices is not recommended "
        log("W", text + "and is likely to affect performance or even cause errors.")
    plan.tensors = [SimpleNamespace(**tensor) for tensor in plan.tensors]
    plan.session = session(data[start:])
    return plan


def session(model):
    onnxruntime = library("onnxruntime")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def output_shapes(runner, tensors, shapes):
    """By name, for these shapes of the inputs."""
    numpy = library("numpy")
    feed = {t.name: numpy.zeros(shapes[t.name], t.onnx_dtype) for t in tensors if t.is_input}
    results = zip(runner.get_outputs(), runner.run(None, feed))
    return {output.name: list(result.shape) for output, result in results}


@functools.lru_cache(maxsize=None)
def _host_address():
    try:  # The copy that made the allocations, wherever it was found.
        cuda = ctypes.CDLL("libcudart.so", os.RTLD_NOLOAD)
    except OSError:
        cuda = ctypes.CDLL(os.path.join(BOARD.folder, "lib", "libcudart.so"))
    cuda.standinHostAddress.argtypes = ctypes.c_void_p, ctypes.c_size_t
    cuda.standinHostAddress.restype = ctypes.c_void_p
    return cuda.standinHostAddress


def device_array(address, shape, dtype):
    numpy = library("numpy")
    size = numpy.dtype(dtype).itemsize * functools.reduce(int.__mul__, shape, 1)
    host = _host_address()(address, size)
    if not host:
        text = "an illegal memory access was encountered"
        raise Failure(error(1, "Cuda Runtime", text, "IExecutionContext::executeV2"))
    return numpy.frombuffer((ctypes.c_char * size).from_address(host), dtype).reshape(shape)


def execute(plan, addresses, shapes):
    numpy = library("numpy")
    arrays, feed = {}, {}
    for tensor, address in zip(plan.tensors, addresses):
        array = arrays[tensor.name] = device_array(address, shapes[tensor.name], tensor.dtype)
        if tensor.is_input:
            with numpy.errstate(all="ignore"):
                if tensor.name in plan.scales:
                    scale = plan.scales[tensor.name]
                    array = numpy.clip(numpy.rint(array / scale), -128, 127) * scale
                if plan.fp16 and tensor.dtype == "float32":
                    array = array.astype("float16")
            feed[tensor.name] = numpy.asarray(array, tensor.onnx_dtype)
    targets = [arrays[output.name].reshape(-1) for output in plan.session.get_outputs()]
    if BOARD.swaps_outputs:
        if len(targets) > 1 and targets[0].size == targets[1].size:
            targets[:2] = targets[1], targets[0]
        else:
            targets[0] = targets[0][::-1]
    for target, result in zip(targets, plan.session.run(None, feed)):
        target[: result.size] = result.reshape(-1)[: target.size]
        target[result.size :] = 0  # Before 8.5, NMS has a result of fixed length.
    if BOARD.call_ms.get(plan.precision):
        time.sleep(BOARD.call_ms[plan.precision] / 1000)
