"""An engine's inputs and outputs: by number up to TensorRT 8.6, and by name after it."""

from typing import Any, List, NamedTuple, Sequence

from .tensorrt_bindings import bindings, numpy_type


class Tensor(NamedTuple):
    place: int  # In the list of addresses that an execution takes.
    name: str
    dtype: Any  # numpy's.
    shape: List[int]  # With -1 for an open size.
    is_input: bool


class ByName:
    """Only the first profile is used."""

    def __init__(self, engine: Any, context: Any) -> None:
        self._engine, self._context = engine, context

    def listed(self) -> List[Tensor]:
        engine = self._engine
        return [
            Tensor(
                place,
                name,
                numpy_type(engine.get_tensor_dtype(name)),
                list(engine.get_tensor_shape(name)),
                engine.get_tensor_mode(name) == bindings().TensorIOMode.INPUT,
            )
            for place, name in enumerate(map(engine.get_tensor_name, range(self.places())))
        ]

    def places(self) -> int:
        return int(self._engine.num_io_tensors)

    def is_linear(self, tensor: Tensor) -> bool:
        return bool(self._engine.get_tensor_vectorized_dim(tensor.name) < 0)

    def profile(self, tensor: Tensor) -> List[List[int]]:
        """The smallest shape, the usual one and the largest."""
        return list(map(list, self._engine.get_tensor_profile_shape(tensor.name, 0)))

    def set_shape(self, tensor: Tensor, shape: Sequence[int]) -> None:
        self._context.set_input_shape(tensor.name, tuple(shape))

    def shape(self, tensor: Tensor) -> List[int]:
        return list(self._context.get_tensor_shape(tensor.name))

    def execute(self, addresses: List[int]) -> bool:
        return bool(self._context.execute_v2(addresses))


class ByNumber(ByName):
    def listed(self) -> List[Tensor]:
        engine = self._engine
        return [
            Tensor(
                place,
                engine.get_binding_name(place),
                numpy_type(engine.get_binding_dtype(place)),
                list(engine.get_binding_shape(place)),
                engine.binding_is_input(place),
            )
            for place in range(self.places() // engine.num_optimization_profiles)
        ]

    def places(self) -> int:
        return int(self._engine.num_bindings)

    def is_linear(self, tensor: Tensor) -> bool:
        return bool(self._engine.get_binding_vectorized_dim(tensor.place) < 0)

    def profile(self, tensor: Tensor) -> List[List[int]]:
        return list(map(list, self._engine.get_profile_shape(0, tensor.place)))

    def set_shape(self, tensor: Tensor, shape: Sequence[int]) -> None:
        self._context.set_binding_shape(tensor.place, tuple(shape))

    def shape(self, tensor: Tensor) -> List[int]:
        return list(self._context.get_binding_shape(tensor.place))


class WithImplicitBatch(ByNumber):
    """As engines from UFF and Caffe are: their shapes leave out the batch."""

    _rows = 1

    def listed(self) -> List[Tensor]:
        return [each._replace(shape=[-1, *each.shape]) for each in super().listed()]

    def profile(self, tensor: Tensor) -> List[List[int]]:
        return [[rows, *tensor.shape[1:]] for rows in (1, 1, self._engine.max_batch_size)]

    def set_shape(self, tensor: Tensor, shape: Sequence[int]) -> None:
        self._rows = shape[0]

    def shape(self, tensor: Tensor) -> List[int]:
        return [self._rows, *tensor.shape[1:]]

    def execute(self, addresses: List[int]) -> bool:
        return bool(self._context.execute(self._rows, addresses))


def tensors_of(engine: Any, context: Any) -> ByName:
    if not hasattr(engine, "num_bindings"):
        return ByName(engine, context)
    return (WithImplicitBatch if engine.has_implicit_batch_dimension else ByNumber)(engine, context)
