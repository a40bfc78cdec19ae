"""What the TensorFlow loaders share."""

from typing import Any

import tensorflow as tf

from .base import BaseModel, Settings, Spec


class TensorFlowModel(BaseModel):
    input_errors = (tf.errors.InvalidArgumentError, ValueError)

    @classmethod
    def start_device(cls, settings: Settings) -> None:
        config = tf.config.experimental
        if settings.get("device") == "cpu":
            config.set_visible_devices([], "GPU")
        gpus = config.get_visible_devices("GPU")
        if settings.get("device") == "gpu" and not gpus:
            raise RuntimeError("TensorFlow sees no GPU. Run `jetbench doctor` to find out why.")
        cls.device = "gpu" if gpus else "cpu"
        cls.create_context()

    @staticmethod
    def create_context() -> None:
        """TensorFlow starts its devices at the first op."""
        tf.add(tf.constant(1.0), 1.0).numpy()


def spec_of(name: str, dtype: Any, shape: Any) -> Spec:
    shape = tf.TensorShape(shape)
    sizes = None if shape.ndims is None else shape.as_list()
    return Spec(name, tf.as_dtype(dtype).base_dtype.name, sizes)


def to_host(tensor: Any) -> Any:
    """Waits for the GPU. Ragged and sparse results hold several arrays."""
    if isinstance(tensor, tf.Tensor):
        return tensor.numpy()
    return [part.numpy() for part in tf.nest.flatten(tensor, expand_composites=True)]
