"""A Keras model (H5 or .keras), called inside one tf.function."""

from typing import Any, Callable, Dict, List, Optional, Tuple

import tensorflow as tf

from .base import Arrays, BadInput, Settings
from .tf_base import TensorFlowModel, graph_and_ends, spec_of, to_host

if tf.__version__.startswith("1."):
    tf.compat.v1.enable_eager_execution()

# TensorFlow imports Keras lazily; this counts that as import, not as loading.
load_model = tf.keras.models.load_model


class Model(TensorFlowModel):
    def __init__(self, path: str, settings: Settings) -> None:
        self.keras = load_model(path, custom_objects=settings.get("custom_objects"), compile=False)

    def bind(self, settings: Settings) -> None:
        self.inputs = self._input_specs()
        self._structure = getattr(self.keras, "_inputs_struct", None)  # Keras 3.
        if self._structure is None:
            self._structure = getattr(self.keras, "_nested_inputs", None)
        self.function = tf.function(
            lambda *tensors: self._named(self.keras(self.packed(tensors), training=False)),
            input_signature=[tf.TensorSpec(spec.shape, spec.dtype) for spec in self.inputs],
        )

    def _input_specs(self) -> List[Any]:
        tensors = getattr(self.keras, "inputs", None)
        if tensors:
            names = getattr(self.keras, "input_names", None) or [t.name for t in tensors]
            return [spec_of(name, t.dtype, t.shape) for name, t in zip(names, tensors)]
        shape = (getattr(self.keras, "_build_shapes_dict", None) or {}).get("input_shape")
        if shape is None:
            raise BadInput(
                "The Keras model does not declare its inputs. Save it with a keras.Input "
                "as its first layer, or export it as a SavedModel."
            )
        return [spec_of("input", self.keras.input_dtype, [None, *shape[1:]])]

    @property
    def outputs(self) -> List[Any]:  # type: ignore[override]
        results = self.function.get_concrete_function().structured_outputs
        return [spec_of(name, tensor.dtype, tensor.shape) for name, tensor in results.items()]

    @property
    def input_keys(self) -> Optional[List[str]]:
        """In the order of `inputs`, if the model is called with a dict."""
        return sorted(self._structure) if isinstance(self._structure, dict) else None

    def graph_and_ends(self) -> Tuple[Any, List[str]]:
        return graph_and_ends(self.function.get_concrete_function())

    def parameter_count(self) -> int:
        return int(self.keras.count_params())

    def packed(self, values: Any) -> Any:
        if self._structure is not None:
            return tf.nest.pack_sequence_as(self._structure, list(values))
        return values[0] if len(values) == 1 else list(values)

    def _named(self, results: Any) -> Arrays:
        flat = tf.nest.flatten(results)
        if isinstance(results, dict) and len(results) == len(flat):
            return dict(results)
        names = getattr(self.keras, "output_names", None) or []
        if len(set(names)) != len(flat):
            names = [f"output_{index}" for index in range(len(flat))]
        return dict(zip(names, flat))

    def _ordered(self, feed: Arrays) -> List[Any]:
        return [feed[spec.name] for spec in self.inputs]

    def on_tensors(self, feed: Arrays) -> Arrays:
        """Untraced, for building into another function."""
        return dict(self.function.python_function(*self._ordered(feed)))

    def __call__(self, feed: Arrays) -> Arrays:
        results = self.function(*map(tf.constant, self._ordered(feed)))
        return {name: to_host(tensor) for name, tensor in results.items()}

    def other_call_styles(self) -> Dict[str, Callable[[Arrays], Arrays]]:
        def predict(feed: Arrays) -> Arrays:
            return self._named(self.keras.predict(self.packed(self._ordered(feed)), verbose=0))

        def predict_on_batch(feed: Arrays) -> Arrays:
            return self._named(self.keras.predict_on_batch(self.packed(self._ordered(feed))))

        def eager(feed: Arrays) -> Arrays:
            results = self.on_tensors({name: tf.constant(array) for name, array in feed.items()})
            return {name: to_host(tensor) for name, tensor in results.items()}

        return {call.__name__: call for call in (predict, predict_on_batch, eager)}
