"""Turns a parsed model into an engine file, and logs as the real builder does."""

import itertools
import struct
import sys
import time
from pathlib import Path
from types import SimpleNamespace

from . import engine, parser
from .facts import BOARD, MAJOR, TAG, VERSION, Failure, abort, error, library

_ON_DLA = {
    "CONVOLUTION": "Conv",
    "POOLING": "MaxPool AveragePool",
    "ACTIVATION": "Relu Sigmoid Tanh LeakyRelu Clip",
}
_ON_GPU = {
    "SHUFFLE": "Reshape Transpose Flatten Squeeze Unsqueeze",
    "REDUCE": "GlobalAveragePool GlobalMaxPool ReduceMean ReduceMax ReduceSum",
    "ELEMENTWISE": "Add Sub Mul Div Max Min Pow",
    "MATRIX_MULTIPLY": "MatMul Gemm",
    "CONCATENATION": "Concat",
}
_KINDS = {op: kind for kind, ops in {**_ON_DLA, **_ON_GPU}.items() for op in ops.split()}
_RUNNERS = {"CONVOLUTION": ("CudnnConvolution", "CaskConvolution"), "DLA": ("DLA",)}


def fail(code, text, kind="Internal Error"):
    where = "IBuilder::buildSerializedNetwork"
    last = [error(2, "Internal Error", "Assertion engine != nullptr failed. ", where)]
    raise Failure(error(code, kind, text, where), *(last if MAJOR < 10 else []))


def write_scales(scales, algorithm):
    lines = [f"{name}: {struct.pack('>f', scale).hex()}\n" for name, scale in scales.items()]
    return "".join([f"TRT-{TAG}-{algorithm}\n", *lines]).encode()


def read_scales(cache, algorithm):
    """None for a cache that TensorRT skips: of another version or algorithm, or damaged."""
    try:
        header, *lines = cache.decode().splitlines()
        pairs = [line.rsplit(": ", 1) for line in lines]
        scales = {name: struct.unpack(">f", bytes.fromhex(bits))[0] for name, bits in pairs}
    except (ValueError, struct.error):
        return None
    return scales if header == f"TRT-{TAG}-{algorithm}" else None


def float_inputs(model):
    return [v.name for v in parser.inputs(model) if v.type.tensor_type.elem_type in (1, 10, 11)]


def has_own_scales(model):
    return any(node.op_type.lower().endswith("quantizelinear") for node in model.graph.node)


def build(model, log, profile=(), fp16=False, scales=None, dla=None, workspace=None, max_batch=0):
    """`scales` asks for INT8. `dla` is "alone" or "fallback". `profile` has min, opt and max."""
    if scales is not None and BOARD.capability == "5.3":
        text = "Int8 support requested on hardware without native Int8 support, performance will "
        log("W", text + "be negatively affected.")
    for name in float_inputs(model):
        if scales is not None and name not in scales and not has_own_scales(model):
            text = f"Missing scale and zero-point for tensor {name}, expect fall back to non-int8 "
            log("W", text + "implementation for any layer consuming or producing given tensor")
    layers = _place(model, dla, log)
    if workspace is not None and workspace <= 16 << 20:
        text = "Some tactics do not have sufficient workspace memory to run. Increasing workspace "
        log("I", text + "size may increase performance, please check verbose output.")
    _time_layers(layers, log)
    data = (_rounded(model) if fp16 else model).SerializeToString()
    try:
        tensors = _tensors(model, engine.session(data), dict(profile))
    except Exception as problem:
        fail(4, f"The stand-in cannot run this network: {problem}")
    precision = "int8" if scales is not None else "fp16" if fp16 else "fp32"
    plan = {
        "precision": "dla" if any(kind == "DLA" for _, kind in layers) else precision,
        "fp16": fp16,
        "scales": {name: scales[name] for name in float_inputs(model) if name in (scales or {})},
        "layers": [name for name, _ in layers],
        "tensors": [vars(tensor) for tensor in tensors],
        "max_batch": max_batch,
    }
    return engine.serialize(plan, data)


def save_implicit_batch(onnx_path, engine_path, max_batch):
    assert MAJOR < 10, "TensorRT 10 has no implicit batch"
    model = parser.parse(Path(onnx_path).read_bytes(), lambda *_: None)
    profile = {}
    for value in parser.inputs(model):
        profile[value.name] = [[1, *parser.dims(value)[1:]]] * 3
        value.type.tensor_type.shape.dim[0].dim_param = "batch"
    data = build(model, lambda *_: None, profile, max_batch=int(max_batch))
    Path(engine_path).write_bytes(data)


def _place(model, dla, log):
    """The layers, as names and kinds."""
    layers = [
        (node.name or f"node_of_{node.output[0]}", _KINDS.get(node.op_type, node.op_type.upper()))
        for node in model.graph.node
        if node.op_type != "Constant"
    ]
    layers = _on_dla(layers, dla, log) if dla else _fused(layers)
    for step in ("dead-layer removal", "vertical fusions", "tensor merging", "concat removal"):
        log("V", f"After {step}: {len(layers)} layers")
    level = "I" if MAJOR < 10 else "V"
    for device in ("DLA", "GPU"):
        log(level, f"---------- Layers Running on {device} ----------")
        here = [layer for layer in layers if (layer[1] == "DLA") == (device == "DLA")]
        if not here and VERSION >= (8, 5):
            log(level, f"No layer is running on {device}")
        for name, kind in here:
            prefix = f"{kind}: " if device == "GPU" and VERSION >= (8, 5) else ""
            log(level, f"[{device.title()}Layer] {prefix}{name}")
    return layers


def _fused(layers):
    fused = []
    for name, kind in layers:
        if kind == "ACTIVATION" and fused and fused[-1][1] == "CONVOLUTION":
            fused[-1] = f"{fused[-1][0]} + {name}", "CONVOLUTION"
        else:
            fused.append((name, kind))
    return fused


def _on_dla(layers, dla, log):
    placed = []
    for fits, group in itertools.groupby(layers, lambda layer: layer[1] in _ON_DLA):
        if fits:
            first, *others = (name for name, _ in group)
            placed.append((f"{{ForeignNode[{'...'.join([first, *others[-1:]])}]}}", "DLA"))
            continue
        for name, kind in group:
            if dla == "alone":
                fail(2, f"Layer '{name}' is not supported on DLA but GPU fallback is not enabled.")
            if VERSION < (8, 5):
                text = f"Default DLA is enabled but layer {name} is not supported on DLA, falling "
                log("W", text + "back to GPU.")
            else:
                text = f"Layer '{name}' ({kind}): Unsupported on DLA. Switching this layer's "
                log("W", text + "device type to GPU.")
            placed.append((name, kind))
    if dla == "alone":  # Ordinary inputs are reformatted on the GPU.
        fail(4, "No reformat-free implementation exists, and GPU fallback is not enabled.")
    return placed


def _time_layers(layers, log):
    def try_tactics(name, runners):
        for runner in runners:
            log("V", f"--------------- Timing Runner: {name} ({runner})")
            log("V", "Fastest Tactic: 0 Time: 0.0429463")

    if VERSION >= (8, 2):
        log("V", "=============== Computing reformatting costs")
    for name, _ in layers:
        try_tactics(f"Optimizer Reformat(<in> -> {name.split()[-1]}:0)", ["Reformat"] * 2)
    for number, (name, kind) in enumerate(layers):
        if VERSION >= (8, 2):
            log("V", f"=============== Computing costs for {name if MAJOR >= 10 else ''}")
        for form in ("Float(3,1) -> Float(3,1)", "Float(1,3) -> Float(1,3)"):
            log("V", f"*************** Autotuning format combination: {form} ***************")
            try_tactics(name, _RUNNERS.get(kind, [kind.title().replace("_", "")]))
        time.sleep(BOARD.build_s / len(layers))
        if number == len(layers) // 2:
            _break_down(name)


def _break_down(layer):
    if BOARD.build_fault == "abort":
        text = "trtexec: graph.cpp:1059: myelin::ir::tensor_t* myelin::ir::graph_t::host_tensor_"
        print(text + 'const(): Assertion `0 && "Unsupported type"\' failed.', file=sys.stderr)
        sys.stderr.flush()
        abort()
    if BOARD.build_fault == "silent":
        raise Failure
    if BOARD.build_fault == "no tactic":
        fail(10, f"Could not find any implementation for node {layer}.")


def _rounded(model):
    """A copy with its weights passed through float16. Sizes and thresholds are not weights."""
    onnx, numpy = library("onnx"), library("numpy")
    copy = onnx.load_from_string(model.SerializeToString())
    ops = ("Resize", "Upsample", "Range", "NonMaxSuppression")
    exact = {name for node in copy.graph.node if node.op_type in ops for name in node.input}
    weights = [(weight.name, weight) for weight in copy.graph.initializer]
    weights += [(n.output[0], n.attribute[0].t) for n in copy.graph.node if n.op_type == "Constant"]
    for name, weight in weights:
        if weight.data_type == 1 and name not in exact:
            values = numpy.clip(library("onnx.numpy_helper").to_array(weight), -65504, 65504)
            weight.ClearField("float_data")
            weight.raw_data = values.astype("float16").astype("float32").tobytes()
    return copy


def _tensors(model, runner, profile):
    def describe(value, is_input):
        onnx_dtype, dtype = parser.TYPES[value.type.tensor_type.elem_type]
        shapes = profile.get(value.name, [parser.dims(value)] * 3)
        return SimpleNamespace(
            name=value.name, is_input=is_input, dtype=dtype, onnx_dtype=onnx_dtype, profile=shapes
        )

    inputs = [describe(value, True) for value in parser.inputs(model)]
    outputs = [describe(value, False) for value in model.graph.output]
    ends = []
    for end in (0, 2) if profile else (0,):
        shapes = {tensor.name: tensor.profile[end] for tensor in inputs}
        ends.append({**engine.output_shapes(runner, inputs, shapes), **shapes})
    by_data = set()
    for node in model.graph.node if VERSION >= (8, 5) else ():
        if node.op_type in ("NonZero", "NonMaxSuppression") or by_data.intersection(node.input):
            by_data.update(node.output)
    for tensor in inputs + outputs:
        least, most = ends[0][tensor.name], ends[-1][tensor.name]
        tensor.shape = [a if a == b else -1 for a, b in zip(least, most)]
        tensor.by_data = tensor.name in by_data and -1 in (tensor.profile[0] or [-1])
        if tensor.by_data:
            tensor.shape = tensor.profile[0] or [-1] * len(least)
    # TensorRT promises no order, so this is one that nobody would assume.
    return [outputs[-1], *inputs[::-1], *outputs[-2::-1]]
