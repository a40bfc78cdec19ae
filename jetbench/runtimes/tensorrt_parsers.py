"""What the ONNX parser of each JetPack's TensorRT takes. docs/tensorrt.md has the sources."""

from typing import Dict, Iterable, List, Mapping, NamedTuple, Optional, Sequence, Tuple

from jetbench.record.types.details import Obstacle
from jetbench.stack.versions import numbers


class Target(NamedTuple):
    title: str
    oldest: str  # Of its TensorRT releases.
    newest: str
    opsets: Tuple[int, int]  # The highest that each of those two knows.


TARGETS = {
    "jetpack4": Target("JetPack 4", "7.1", "8.2", (11, 13)),
    "jetpack5": Target("JetPack 5", "8.4", "8.5", (17, 17)),
    "jetpack6": Target("JetPack 6", "8.6", "10.3", (17, 20)),
    "jetpack7": Target("JetPack 7", "10.13", "10.16", (21, 21)),
}
_USUAL_OPSET = 13  # JetPack 4's ONNX Runtime 1.10 takes it too.
_OPSET_OF_TENSORRT_7 = 11
# By the first release on a Jetson that takes them, with the JetPack that brought it.
# worker/converters/onnx_uses.py words the uses in brackets.
_FIRST_TAKEN = {
    ("7.1", "4.4"): """Abs, Acos, Acosh, Add, And, ArgMax, ArgMin, Asin, Asinh, Atan, Atanh,
        AveragePool, BatchNormalization, Cast, Ceil, Clip, Concat, Constant, ConstantOfShape, Conv,
        ConvTranspose, Cos, Cosh, DepthToSpace, DequantizeLinear, Div, Dropout, Elu, Equal, Erf,
        Exp, Expand, Flatten, Floor, GRU, Gather, Gemm, GlobalAveragePool, GlobalMaxPool, Greater,
        HardSigmoid, Identity, ImageScaler, InstanceNormalization, LRN, LSTM, LeakyRelu, Less, Log,
        LogSoftmax, Loop, MatMul, Max, MaxPool, Mean, Min, Mul, Neg, Not, Or, PRelu, Pad,
        ParametricSoftplus, Pow, QuantizeLinear, RNN, RandomUniform, RandomUniformLike, Range,
        Reciprocal, ReduceL1, ReduceL2, ReduceLogSum, ReduceLogSumExp, ReduceMax, ReduceMean,
        ReduceMin, ReduceProd, ReduceSum, ReduceSumSquare, Relu, Reshape, Resize, ScaledTanh, Scan,
        Selu, Shape, Sigmoid, Sin, Sinh, Size, Slice, Softmax, Softplus, Softsign, SpaceToDepth,
        Split, Sqrt, Squeeze, Sub, Sum, Tan, Tanh, ThresholdedRelu, Tile, TopK, Transpose,
        Unsqueeze, Upsample, Where""",
    ("8.0", "4.6"): """Celu, CumSum, EyeLike, GatherElements, GlobalLpPool, GreaterOrEqual, If,
        LessOrEqual, LpNormalization, LpPool, ReverseSequence, Resize (centred)""",
    ("8.2", "4.6.1"): """Einsum, GatherND, IsNaN, Round, Scatter, ScatterElements, ScatterND, Sign,
        Pad (not with zeros)""",
    ("8.4", "5.0"): "HardSwish, Shrink, Xor",
    # Earlier releases take a NonMaxSuppression, but pad its result, which changes the answers.
    ("8.5", "5.1"): """GridSample, MeanVarianceNormalization, Mod, NonMaxSuppression, NonZero,
        OneHot, RandomNormal, RandomNormalLike, RoiAlign, Trilu, Resize (cubic)""",
    ("8.6", "6.0"): "GroupNormalization, IsInf, LayerNormalization, TopK (k not constant)",
    ("10.3", "6.1"): "CastLike, DeformConv, Gelu, Hardmax, Mish",
    ("10.13", "7.0"): "BlackmanWindow, HammingWindow, HannWindow, STFT",
    ("10.16", "7.2"): "Attention, RMSNormalization, RotaryEmbedding, TensorScatter",
}
_FIRSTS = {use.strip(): first for first, uses in _FIRST_TAKEN.items() for use in uses.split(",")}


def opsets_for(oldest: Optional[str], top_opset: int = _USUAL_OPSET) -> Sequence[int]:
    """In the order in which to try them. The last is the highest that may stay as it is."""
    is_7 = () < numbers(oldest) < (8,)
    return sorted({_OPSET_OF_TENSORRT_7 if is_7 else _USUAL_OPSET, _USUAL_OPSET, top_opset})


def misread(uses: Iterable[str], version: str) -> List[str]:
    """Those that this parser takes without a word, and builds an engine with other answers from."""
    is_padded = numbers(version) < numbers(_FIRSTS["NonMaxSuppression"][0])
    silent = {"Loop (results of unknown length)", *["NonMaxSuppression"] * is_padded}
    return sorted(silent.intersection(uses))


def obstacles(uses: Mapping[str, int], target: Target) -> List[Obstacle]:
    """The uses that some release of this JetPack refuses; first those that all of them do."""
    found: Dict[str, Obstacle] = {}
    for use, count in sorted(uses.items()):
        tensorrt, jetpack = _FIRSTS.get(use, (None, None))
        if tensorrt is None or numbers(tensorrt) > numbers(target.oldest):
            blocks = tensorrt is None or numbers(tensorrt) > numbers(target.newest)
            found[use] = Obstacle(
                op=use, count=count, blocks=blocks, first_tensorrt=tensorrt, first_jetpack=jetpack
            )
    return sorted(found.values(), key=lambda each: not each["blocks"])
