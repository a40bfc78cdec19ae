"""TensorFlow's general ops in numpy. Each takes the op's inputs, and its attributes by name."""

import functools
from typing import Any, Callable, Dict, List, Tuple

import numpy as np

Kernel = Callable[..., Any]


def _strided_slice(
    array: Any,
    begin: Any,
    end: Any,
    strides: Any,
    *,
    begin_mask: int,
    end_mask: int,
    ellipsis_mask: int,
    new_axis_mask: int,
    shrink_axis_mask: int,
) -> Any:
    index: List[Any] = []
    for axis, (first, last, step) in enumerate(zip(begin.tolist(), end.tolist(), strides.tolist())):
        bit = 1 << axis
        if ellipsis_mask & bit:
            index.append(Ellipsis)
        elif new_axis_mask & bit:
            index.append(None)
        elif shrink_axis_mask & bit:
            index.append(first)
        else:
            index.append(
                slice(None if begin_mask & bit else first, None if end_mask & bit else last, step)
            )
    return np.asarray(array[tuple(index)], array.dtype)


def _slice(array: Any, begin: Any, size: Any) -> Any:
    spans = zip(begin.tolist(), size.tolist())
    return array[tuple(slice(first, None if n < 0 else first + n) for first, n in spans)]


def _split_unevenly(array: Any, sizes: Any, axis: Any) -> Tuple[Any, ...]:
    sizes = np.where(sizes < 0, array.shape[int(axis)] - sizes.sum() - 1, sizes)
    return tuple(np.split(array, np.cumsum(sizes)[:-1], int(axis)))


def _gather(array: Any, indices: Any, axis: Any = 0, *, batch_dims: int = 0) -> Any:
    axis, batch_dims = int(axis) % array.ndim, batch_dims + indices.ndim * (batch_dims < 0)
    if not batch_dims:
        return np.take(array, indices, axis)
    rows = zip(array, indices)
    return np.stack([_gather(*row, axis - 1, batch_dims=batch_dims - 1) for row in rows])


def _pad(array: Any, paddings: Any, value: Any = 0) -> Any:
    padded = np.full(array.shape + paddings.sum(1), value, array.dtype)
    _slice(padded, paddings[:, 0], np.array(array.shape))[...] = array
    return padded


def _select(condition: Any, chosen: Any, other: Any) -> Any:
    """The old op lines its condition up with the first axis, not the last."""
    widened = condition.reshape(condition.shape + (1,) * (chosen.ndim - condition.ndim))
    return np.where(widened, chosen, other)


def _top_k(array: Any, k: Any) -> Tuple[Any, Any]:
    """Of equal values, the earlier comes first."""
    rows = array.reshape(int(np.prod(array.shape[:-1])), array.shape[-1])
    indices = np.empty((len(rows), int(k)), np.int32)
    for row, best in zip(rows, indices):
        places = np.flatnonzero(row >= floor_of_best(row, int(k)))
        if len(places) < k:
            places = np.arange(len(row))
        best[:] = places[np.argsort(-row[places], kind="mergesort")[: int(k)]]
    indices = indices.reshape((*array.shape[:-1], int(k)))
    return np.take_along_axis(array, indices, -1), indices


def floor_of_best(values: Any, count: int) -> Any:
    """A value that nearly always has `count` or more above it, from a sample: a sort is slow."""
    step, margin = 61, 8  # A prime, so that no column of a table is passed over.
    rank = 2 * count // step + margin
    sample = values.flat[::step]
    return np.partition(sample, -rank)[-rank] if rank < len(sample) else -np.inf


def _softmax(logits: Any) -> Any:
    powers = np.exp(logits - logits.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


def _sigmoid(logits: Any) -> Any:
    result = np.negative(logits, out=np.empty_like(logits))
    np.exp(result, out=result)
    result += 1
    return np.reciprocal(result, out=result)


def _divide(top: Any, bottom: Any) -> Any:
    quotient = np.true_divide(top, bottom)
    return quotient if top.dtype.kind == "f" else np.trunc(quotient).astype(top.dtype)


def _reduction(function: Kernel) -> Kernel:
    def reduce(array: Any, axes: Any, *, keep_dims: bool) -> Any:
        result = function(array, tuple(np.ravel(axes).tolist()), keepdims=keep_dims)
        return np.asarray(result, array.dtype)

    return reduce


def _range(start: Any, limit: Any, step: Any) -> Any:
    return np.arange(start, limit, step).astype(start.dtype)


ARITHMETIC: Dict[str, Kernel] = {
    "Add": np.add,
    "AddV2": np.add,
    "BiasAdd": np.add,
    "Sub": np.subtract,
    "Mul": np.multiply,
    "RealDiv": np.true_divide,
}
# They only move values about.
MOVES: Dict[str, Kernel] = {
    "ConcatV2": lambda *inputs: np.concatenate(inputs[:-1], int(inputs[-1])),
    "ExpandDims": lambda array, axis: np.expand_dims(array, axis.item()),
    "Gather": _gather,
    "GatherV2": _gather,
    "Pack": lambda *arrays, axis: np.stack(arrays, axis),
    "Reshape": lambda array, shape: array.reshape(shape),
    "ReverseV2": lambda array, axes: np.flip(array, tuple(axes.tolist())),
    "Slice": _slice,
    "Split": lambda axis, array, *, num_split: tuple(np.split(array, num_split, int(axis))),
    "SplitV": _split_unevenly,
    "Squeeze": lambda array, *, squeeze_dims: array.squeeze(tuple(squeeze_dims) or None),
    "StridedSlice": _strided_slice,
    "Tile": np.tile,
    "Transpose": np.transpose,
    "Unpack": lambda array, *, axis: tuple(np.moveaxis(array, axis, 0)),
}
KERNELS: Dict[str, Kernel] = {
    **ARITHMETIC,
    **MOVES,
    "Abs": np.abs,
    "AddN": lambda *arrays: functools.reduce(np.add, arrays),
    "All": _reduction(np.all),
    "Any": _reduction(np.any),
    "ArgMax": lambda array, axis: np.argmax(array, int(axis)),
    "ArgMin": lambda array, axis: np.argmin(array, int(axis)),
    "BroadcastTo": lambda array, shape: np.broadcast_to(array, shape).copy(),
    "Cast": lambda array, *, DstT: np.asarray(array, DstT),
    "Ceil": np.ceil,
    "ClipByValue": np.clip,
    "Div": _divide,
    "DivNoNan": lambda top, bottom: np.where(bottom == 0, np.zeros_like(top), top / bottom),
    "Equal": np.equal,
    "Exp": np.exp,
    "Fill": lambda shape, value: np.full(shape, value, value.dtype),
    "Floor": np.floor,
    "FloorDiv": np.floor_divide,
    "FloorMod": np.mod,
    "GatherNd": lambda array, indices: array[tuple(np.moveaxis(indices, -1, 0))],
    "Greater": np.greater,
    "GreaterEqual": np.greater_equal,
    "Less": np.less,
    "LessEqual": np.less_equal,
    "Log": np.log,
    "LogicalAnd": np.logical_and,
    "LogicalNot": np.logical_not,
    "LogicalOr": np.logical_or,
    "Max": _reduction(np.max),
    "Maximum": np.maximum,
    "Mean": _reduction(np.mean),
    "Min": _reduction(np.min),
    "Minimum": np.minimum,
    "Neg": np.negative,
    "NotEqual": np.not_equal,
    "OnesLike": np.ones_like,
    "Pad": _pad,
    "PadV2": _pad,
    "Pow": np.power,
    "Prod": _reduction(np.prod),
    "Range": _range,
    "Rank": lambda array: np.int32(array.ndim),
    "Reciprocal": np.reciprocal,
    "Relu": lambda array: np.maximum(array, array.dtype.type(0)),
    "Round": np.rint,
    "Rsqrt": lambda array: np.reciprocal(np.sqrt(array)),
    "Select": _select,
    "SelectV2": np.where,
    "Shape": lambda array, *, out_type: np.array(array.shape, out_type),
    "Sigmoid": _sigmoid,
    "Size": lambda array, *, out_type: np.array(array.size, out_type),
    "Softmax": _softmax,
    "Softplus": lambda array: np.logaddexp(array, array.dtype.type(0)),
    "Sqrt": np.sqrt,
    "Square": np.square,
    "Sum": _reduction(np.sum),
    "Tanh": np.tanh,
    "TopKV2": _top_k,
    "Where": np.argwhere,
    "ZerosLike": np.zeros_like,
}
