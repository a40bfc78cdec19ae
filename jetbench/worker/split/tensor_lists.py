"""The lists that tf.map_fn fills. Once its loop is unrolled they are tuples, and cost no step."""

from typing import Any, Callable, Dict, Tuple

import numpy as np

from .building import Builder
from .steps import NotUnderstood, Value

Items = Tuple[Any, ...]


def _number(value: Value) -> int:
    if value.constant is None:
        raise NotUnderstood("it has a list whose length depends on the input")
    return int(value.constant)


def _with_item(items: Items, index: Value, item: Value) -> Items:
    place = _number(index)
    return (*items[:place], *[None] * (place - len(items)), item, *items[place + 1 :])


def list_ops(builder: Builder) -> Dict[str, Callable[..., Any]]:
    """Each gives the op's outputs. In TensorFlow 1 the `flow` stands for the list."""

    def length(items: Items) -> Any:
        return [builder.constant(np.int32(len(items)))]

    return {
        "TensorArrayV3": lambda size: [(), (None,) * _number(size)],
        "TensorArrayScatterV3": lambda _, __, value, flow: [tuple(builder.unpack(value))],
        "TensorArrayReadV3": lambda _, index, flow: [flow[_number(index)]],
        "TensorArrayWriteV3": lambda _, index, item, flow: [_with_item(flow, index, item)],
        "TensorArraySizeV3": lambda _, flow: length(flow),
        "TensorArrayGatherV3": lambda _, at, flow: [builder.pack([flow[n] for n in at.constant])],
        "TensorListReserve": lambda _, size: [(None,) * _number(size)],
        "TensorListFromTensor": lambda value, _: [tuple(builder.unpack(value))],
        "TensorListGetItem": lambda items, index, _: [items[_number(index)]],
        "TensorListSetItem": lambda items, index, item: [_with_item(items, index, item)],
        "TensorListLength": length,
        "TensorListStack": lambda items, _: [builder.pack(items)],
    }
