"""Intervals and shapes as people read them."""

from jetbench.record import Metric, number
from jetbench.record.types.model import Tensor


def interval(metric: Metric) -> str:
    if metric.low is None or metric.high is None:
        return ""
    return f"{number(metric.low)} to {number(metric.high)}"


def typed_shape(tensor: Tensor) -> str:
    """As in float32[?,224,224,3]."""
    if tensor["shape"] is None:
        return f"{tensor['dtype']}[any shape]"
    sizes = ",".join("?" if size is None else str(size) for size in tensor["shape"])
    return f"{tensor['dtype']}[{sizes}]"
