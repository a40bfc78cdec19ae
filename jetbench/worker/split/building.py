"""Makes a step of each op, and works out all that does not depend on the inputs' values."""

from typing import Any, Dict, List, Optional, Sequence

import numpy as np
import tensorflow as tf

from ..runtimes.array_ops import MOVES
from ..runtimes.program import CHOICE, KERNELS
from .steps import INPUT, Step, Value, attributes_of, constant

_OPEN = -(2**30)  # Stands for an unknown size, so that the others can be followed through MOVES.
_LARGEST_SHAPE_HINT = 16  # TensorFlow's shape inference reads constants up to this size.


class Builder:
    """Each step has a twin in a graph that never runs, where TensorFlow infers the shapes."""

    def __init__(self) -> None:
        self._graph = tf.Graph()
        self._made: Dict[Any, List[Value]] = {}
        self._partly_known: Dict[Value, Any] = {}

    def input(self, dtype: Any, shape: Any) -> Value:
        return self._opaque(Step(INPUT), dtype, shape)

    def choice(self, condition: Value, chosen: Value, other: Value) -> Value:
        if chosen == other:
            return chosen
        first, second = self.tensor(chosen), self.tensor(other)
        shape = first.shape.most_specific_compatible_shape(second.shape)
        return self._opaque(Step(CHOICE, [condition, chosen, other]), first.dtype, shape)

    def constant(self, array: Any) -> Value:
        array = np.asarray(array)
        if array.size > _LARGEST_SHAPE_HINT or array.dtype.kind not in "biuf":
            return constant(array)
        key = array.dtype.str, array.shape, array.tobytes()
        return self._made.setdefault(key, [constant(array)])[0]

    def tensor(self, value: Value) -> Any:
        array = value.constant
        if value.step.twin is None and array is not None:
            if array.size > _LARGEST_SHAPE_HINT:
                self._opaque(value.step, array.dtype, array.shape)
            else:
                with self._graph.as_default():
                    value.step.twin = tf.constant(array).op
        return value.tensor

    def pack(self, values: Sequence[Value]) -> Value:
        attribute = tf.compat.v1.AttrValue
        dtype = attribute(type=self.tensor(values[0]).dtype.as_datatype_enum)
        return self.apply("Pack", values, {"N": attribute(i=len(values)), "T": dtype})[0]

    def unpack(self, value: Value) -> List[Value]:
        tensor, attribute = self.tensor(value), tf.compat.v1.AttrValue
        dtype = attribute(type=tensor.dtype.as_datatype_enum)
        return self.apply("Unpack", [value], {"num": attribute(i=tensor.shape[0]), "T": dtype})

    def apply(self, op: str, inputs: Sequence[Value], attributes: Any) -> List[Value]:
        """The same op on the same inputs is one step."""
        public = {name: attributes[name] for name in sorted(attributes) if name[0] != "_"}
        key = op, tuple(inputs), tuple((name, v.SerializeToString()) for name, v in public.items())
        if key not in self._made:
            twin = self._graph.create_op(op, [self.tensor(each) for each in inputs], attrs=public)
            names = set(attributes_of(op)) & {each.name for each in twin.op_def.attr}
            step = Step(op, inputs, **{name: _plain(twin.get_attr(name)) for name in names})
            step.twin = twin
            outputs = [step[port] for port in range(len(twin.outputs))]
            self._made[key] = self._folded(step) or self._unchanged(step) or outputs
        return self._made[key]

    def _opaque(self, step: Step, dtype: Any, shape: Any) -> Value:
        with self._graph.as_default():
            step.twin = tf.compat.v1.placeholder(dtype, shape).op
        return step[0]

    def _folded(self, step: Step) -> Optional[List[Value]]:
        arrays = [value.constant for value in step.inputs]
        is_whole = all(array is not None for array in arrays)
        if step.op in KERNELS and is_whole:
            with np.errstate(all="ignore"):
                results = KERNELS[step.op](*arrays, **step.attributes)
        else:
            results = self._from_shapes(step)
        if results is None:
            return None
        values = []
        for result, tensor in zip(
            results if isinstance(results, tuple) else [results], step.twin.outputs
        ):
            array = np.asarray(result, tensor.dtype.as_numpy_dtype)
            if is_whole or not (array == _OPEN).any():
                values.append(self.constant(array))
            else:
                values.append(step[len(values)])
                self._partly_known[values[-1]] = array
        return values

    def _unchanged(self, step: Step) -> Optional[List[Value]]:
        """Its first input, if that is all that it gives."""
        before, after = self.tensor(step.inputs[0]), step.twin.outputs[0]
        is_alike = before.shape.is_fully_defined() and before.shape.as_list() == _sizes(after)
        if step.op in ("Mul", "RealDiv"):
            factor = step.inputs[1].constant
            is_idle = factor is not None and not factor.ndim and factor == 1
        elif step.op == "Cast":
            is_idle = before.dtype == after.dtype
        else:
            is_idle = step.op in ("Reshape", "Slice") and is_alike
        return step.inputs[:1] if is_idle else None

    def _from_shapes(self, step: Step) -> Any:
        """A batch size is known even where it is cut from a shape with open sides."""
        shape = self.tensor(step.inputs[0]).shape if step.inputs else tf.TensorShape(None)
        if step.op == "Shape" and shape.rank is not None:
            return [_OPEN if size is None else size for size in shape.as_list()]
        if step.op in ("Size", "Rank"):
            return shape.rank if step.op == "Rank" else shape.num_elements()
        moved = step.inputs if step.op in ("Pack", "ConcatV2") else step.inputs[:1]
        arrays = [self._partly_known.get(v) if v in moved else None for v in step.inputs]
        arrays = [v.constant if a is None else a for a, v in zip(arrays, step.inputs)]
        if step.op in MOVES and all(array is not None for array in arrays):
            return MOVES[step.op](*arrays, **step.attributes)
        return None


def _sizes(tensor: Any) -> Optional[List[Optional[int]]]:
    return None if tensor.shape.rank is None else list(tensor.shape.as_list())


def _plain(attribute: Any) -> Any:
    if isinstance(attribute, tf.DType):
        return attribute.name
    return attribute.decode() if isinstance(attribute, bytes) else attribute
