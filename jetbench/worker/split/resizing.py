"""Resizes a frame before it is cast and scaled, so that those steps see fewer pixels."""

from typing import List, Tuple

import numpy as np

from ..runtimes.array_ops import ARITHMETIC, MOVES
from .steps import Line, Step, Value

_VIEWS = ("ExpandDims", "Squeeze", "StridedSlice")
_HUGE_SIDE = 10_007  # Any crop would show on it.


def resize_first(line: Line) -> None:
    for step in line.steps():
        if step.op not in ("ResizeBilinear", "Shape") or _rank(step.inputs[0]) not in (3, 4):
            continue
        pixels, scalings = _unscaled(step.inputs[0])
        step.inputs[0] = Step("WithRank", [pixels], rank=_rank(step.inputs[0]))[0]
        if step.op == "ResizeBilinear" and scalings:
            result = Step(step.op, step.inputs, **step.attributes)[0]
            for scaling in reversed(scalings):
                operands = [result if v.constant is None else v for v in scaling.inputs]
                result = Step(scaling.op, operands)[0]
            result.step.twin = step.twin
            line.replace({step[0]: result})


def _unscaled(value: Value) -> Tuple[Value, List[Step]]:
    """The pixels that the value comes from, and the steps that scale them, the last first."""
    scalings = []
    while value.step.twin is not None:
        step = value.step
        sources = [each for each in step.inputs if each.constant is None]
        if (
            len(sources) != 1
            or (step.op in _VIEWS and sources != step.inputs[:1])
            or _rank(sources[0]) not in (3, 4)
        ):
            break
        if _is_scaling(step):
            scalings.append(step)
        elif not (_only_moves_a_leading_axis(step) or step.attributes.get("DstT") == "float32"):
            break
        value = sources[0]
    return value, scalings


def _rank(value: Value) -> int:
    return (value.step.twin is not None and value.tensor.shape.rank) or 0


def _is_scaling(step: Step) -> bool:
    """Interpolation commutes with it. It does not with integers, or with a division by pixels."""
    if step.op not in ARITHMETIC or (step.op == "RealDiv" and step.inputs[1].constant is None):
        return False
    [factor] = [each.constant for each in step.inputs if each.constant is not None]
    is_by_channel = factor.size == 1 or factor.size == factor.shape[-1] == step[0].tensor.shape[-1]
    return bool(factor.dtype == np.float32 and is_by_channel and factor.ndim <= 4)


def _only_moves_a_leading_axis(step: Step) -> bool:
    if step.op in ("Pack", "Unpack"):
        return step.attributes["axis"] == 0 and len(step.inputs) == len(step.twin.outputs) == 1
    others = [each.constant for each in step.inputs[1:]]
    if step.op not in _VIEWS or (step.op == "StridedSlice" and np.any(others[2] != 1)):
        return False
    sizes = step.inputs[0].tensor.shape.as_list()
    frame = np.broadcast_to(False, [size or _HUGE_SIDE for size in sizes])
    view = MOVES[step.op](frame, *others, **step.attributes)
    return bool(view.size == frame.size and view.shape[-3:] == frame.shape[-3:])
