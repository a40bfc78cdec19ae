"""The installed TensorFlow's kernel registry, which lists GPU kernels even with no GPU present."""

import functools
from typing import Any, Dict, List

import tensorflow as tf
from tensorflow.python.framework import kernels, op_def_registry

_ON_GPU = ("GPU", "DEFAULT")


class KernelRegistry:
    def __init__(self) -> None:
        self.has_gpu_kernels = bool(_kernels("MatMul", ("GPU",)))

    def knows(self, op: str) -> bool:
        return _definition(op) is not None

    def is_cpu_only(self, node: Any) -> bool:
        def runs_on(devices: Any) -> bool:
            return any(_accepts(kernel, node) for kernel in _kernels(node.op, devices))

        return runs_on(("CPU",)) and not runs_on(_ON_GPU)

    def gpu_dtypes(self, op: str) -> List[str]:
        return sorted(
            {
                tf.as_dtype(dtype).name
                for kernel in _kernels(op, _ON_GPU)
                for constraint in kernel.constraint
                if constraint.name == "T"
                for dtype in constraint.allowed_values.list.type
            }
        )


def dtypes_of(node: Any) -> Dict[str, str]:
    """By attribute name."""
    return {
        name: tf.as_dtype(value.type).base_dtype.name
        for name, value in _attributes(node).items()
        if value.type
    }


@functools.lru_cache(maxsize=None)
def _definition(op: str) -> Any:
    is_tensorflow_2 = hasattr(op_def_registry, "get")
    return (op_def_registry if is_tensorflow_2 else op_def_registry.get_registered_ops()).get(op)


@functools.lru_cache(maxsize=None)
def _kernels(op: str, devices: Any) -> List[Any]:
    registered = kernels.get_registered_kernels_for_op(op).kernel
    return [kernel for kernel in registered if kernel.device_type in devices and not kernel.label]


def _attributes(node: Any) -> Dict[str, Any]:
    """Saving strips the attributes that have their default value."""
    definition = _definition(node.op)
    defaults = {attr.name: attr.default_value for attr in definition.attr} if definition else {}
    return {**defaults, **node.attr}


def _accepts(kernel: Any, node: Any) -> bool:
    attributes = _attributes(node)
    for constraint in kernel.constraint:
        value = attributes.get(constraint.name)
        allowed = set(constraint.allowed_values.list.type)
        if value is not None and allowed:
            used = {value.type} if value.type else set(value.list.type)
            if not used <= allowed:
                return False
    return True
