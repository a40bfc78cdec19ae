"""What each version's ONNX parser takes, and what it says of the rest."""

import sys

from .facts import MAJOR, VERSION, library

_OPS_FROM = {
    (8, 0): """Abs Acos Acosh Add And ArgMax ArgMin Asin Asinh Atan Atanh AveragePool
        BatchNormalization Cast Ceil Celu Clip Concat Constant ConstantOfShape Conv ConvTranspose
        Cos Cosh CumSum DepthToSpace DequantizeLinear Div Dropout Elu Equal Erf Exp Expand EyeLike
        Flatten Floor GRU Gather GatherElements Gemm GlobalAveragePool GlobalLpPool GlobalMaxPool
        Greater GreaterOrEqual HardSigmoid Identity If ImageScaler InstanceNormalization LRN LSTM
        LeakyRelu Less LessOrEqual Log LogSoftmax Loop LpNormalization LpPool MatMul Max MaxPool
        Mean Min Mul Neg NonMaxSuppression Not Or PRelu Pad ParametricSoftplus Pow QuantizeLinear
        RNN RandomUniform RandomUniformLike Range Reciprocal ReduceL1 ReduceL2 ReduceLogSum
        ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd ReduceSum ReduceSumSquare Relu
        Reshape Resize ReverseSequence ScaledTanh Scan Selu Shape Sigmoid Sin Sinh Size Slice
        Softmax Softplus Softsign SpaceToDepth Split Sqrt Squeeze Sub Sum Tan Tanh ThresholdedRelu
        Tile TopK Transpose Unsqueeze Upsample Where""",
    (8, 2): "Einsum GatherND IsNaN Round Scatter ScatterElements ScatterND Sign",
    (8, 5): """GridSample HardSwish MeanVarianceNormalization Mod NonZero OneHot RandomNormal
        RandomNormalLike RoiAlign Shrink Trilu Xor""",
    (10, 0): "CastLike DeformConv Gelu GroupNormalization Hardmax IsInf LayerNormalization Mish",
}
OPS = {op for since, ops in _OPS_FROM.items() if since <= VERSION for op in ops.split()}

# Inputs that must be weights: op, position, the first version that takes a tensor, the message.
_REQUIRED = " is required to be an initializer."
_WEIGHTS = [
    ("Pad", 1, (8, 2), "The input pads" + _REQUIRED),
    ("Pad", 2, (8, 2), "The input constant_value" + _REQUIRED),
    ("Resize", 2, (8, 5), "Resize scales must be an initializer!"),
    ("TopK", 1, (10, 0), "This version of TensorRT only supports input K as an initializer."),
    ("Conv", 2, (8, 5), f"The bias tensor{_REQUIRED[:-1]} for the Conv operator."),
    ("NonMaxSuppression", 2, (8, 5), "The max_output_boxes_per_class input" + _REQUIRED),
    ("NonMaxSuppression", 3, (8, 5), "The iou_threshold input" + _REQUIRED),
    ("NonMaxSuppression", 4, (8, 5), "The score_threshold input" + _REQUIRED),
]

UINT8, INT64 = 2, 7
# For each ONNX type, the numpy type of the file and that of the engine.
TYPES = {1: "float32", 3: "int8", 6: "int32", 9: "bool", 10: "float16"}
TYPES = {number: (name, name) for number, name in TYPES.items()}
TYPES.update({11: ("float64", "float32"), INT64: ("int64", "int32" if MAJOR < 10 else "int64")})
if VERSION >= (8, 5):
    TYPES[UINT8] = ("uint8", "uint8")


class Refusal(Exception):
    def __init__(self, function, text, node=None, number=-1, code=8):
        self.function, self.text, self.code = function, f"Assertion failed: {text}", code
        self.node, self.number = node, number

    def lines(self):
        """What parseFromFile logs."""
        source = "builtin_op_importers.cpp" if self.node and MAJOR < 10 else "ModelImporter.cpp"
        lines = [f"ERROR: {source}:100 In function {self.function}:\n[{self.code}] {self.text}"]
        if self.node:
            head = f'node number {self.number} [{self.node.op_type} -> "{self.node.output[0]}"]'
            lines[:0] = f"While parsing {head}:", "--- Begin node ---", str(self.node)
            lines.insert(3, "--- End node ---")
        return [f"ModelImporter.cpp:{770 + n}: {line}" for n, line in enumerate(lines)]


def parse(data, log):
    onnx = library("onnx")
    try:
        model = onnx.load_from_string(data)
    except Exception:
        model = None
    if not (model and model.graph.output):
        text = 'model->ParseFromCodedStream(&coded_input) && "Failed to parse the ONNX model."'
        raise Refusal("deserialize_onnx_model", text, code=3)
    for value in [*inputs(model), *model.graph.output]:
        kind = value.type.tensor_type.elem_type
        if not _has_type(kind):
            text = "Failed to convert ONNX date type to TensorRT data type."  # Its own spelling.
            raise Refusal("importInput", f'convertDtype(elem_type(), &trtDtype) && "{text}"')
        if kind == INT64 and MAJOR >= 10:
            role = "output" if value in model.graph.output else "input"
            log("W", f"ModelImporter.cpp:420: Make sure {role} {value.name} has Int64 binding.")
    if MAJOR < 10 and any(weight.data_type == INT64 for weight in model.graph.initializer):
        log(
            "W",
            "onnx2trt_utils.cpp:366: Your ONNX model has been generated with INT64 weights, while "
            "TensorRT does not natively support INT64. Attempting to cast down to INT32.",
        )
    uint8 = {v.name for v in inputs(model) if v.type.tensor_type.elem_type == UINT8}
    _check_graph(model.graph, set(), uint8, log)
    return model


def inputs(model):
    weights = {weight.name for weight in model.graph.initializer}
    return [value for value in model.graph.input if value.name not in weights]


def dims(value):
    shape = value.type.tensor_type.shape
    return [dim.dim_value if dim.HasField("dim_value") else -1 for dim in shape.dim]


def _has_type(kind):
    if kind not in TYPES:  # The real parser goes round the logger too.
        name = library("onnx").TensorProto.DataType.Name(kind)
        print(f"Unsupported ONNX data type: {name} ({kind})", file=sys.stderr, flush=True)
    return kind in TYPES


def _check_graph(graph, weights, uint8, log):
    weights = weights | {weight.name for weight in graph.initializer}
    for number, node in enumerate(graph.node):
        op = node.op_type
        if op not in OPS:
            step, verb = ("importer", "import") if MAJOR < 10 else ("checker", "check")
            log("I", f"No {step} registered for op: {op}. Attempting to {verb} as plugin.")
            if not op.endswith("_TRT"):  # NVIDIA's plugins parse, and then cannot be built here.
                text = "Plugin not found, are the plugin name, version, and namespace correct?"
                raise Refusal(f"{verb}FallbackPluginImporter", f'creator && "{text}"', node, number)
        for text in _misuses(node, weights, uint8, {value.name for value in graph.output}):
            raise Refusal(f"import{op}", text, node, number)
        if op == "Constant":
            weights.update(node.output)
        for attribute in node.attribute:
            if attribute.HasField("g"):
                _check_graph(attribute.g, weights, uint8, log)


def _misuses(node, weights, uint8, outputs):
    attributes = {attribute.name: attribute for attribute in node.attribute}
    sized = node.op_type == "Resize" and len(node.input) > 3  # Then its scales are not read.
    for op, position, until, text in _WEIGHTS:
        name = node.input[position] if position < len(node.input) else ""
        if op == node.op_type and until > VERSION and name and name not in weights and not sized:
            yield f'inputs.at({position}).is_weights() && "{text}"'
    cubic = node.op_type == "Resize" and "mode" in attributes and attributes["mode"].s == b"cubic"
    if cubic and VERSION < (8, 5):
        yield 'mode != "cubic" && "This version of TensorRT does not support cubic interpolation!"'
    words = {attribute.s for attribute in node.attribute}
    if b"tf_half_pixel_for_nn" in words and words & {b"floor", b"ceil", b"round_prefer_ceil"}:
        yield 'ok && "TensorRT only supports round_prefer_floor in tf_half_pixel_for_nn!"'
    to = attributes["to"].i if node.op_type == "Cast" else None
    if to and not _has_type(to):
        yield 'convertDtype(onnxType, &dtype) && "Unsupported cast!"'
    reads_uint8 = uint8.intersection(node.input) and to not in (1, 10)
    if MAJOR < 10 and reads_uint8:
        yield "Found invalid input type of UINT8"
    if MAJOR >= 10 and (reads_uint8 or (to == UINT8 and node.output[0] not in outputs)):
        yield "legalUINT8: TensorRT does not support UINT8 types for intermediate tensors!"
