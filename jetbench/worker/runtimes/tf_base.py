"""What the TensorFlow loaders share."""

import contextlib
import os
from typing import Any, List, Tuple

import tensorflow as tf

from .base import BaseModel, Settings, Spec

# Otherwise TensorFlow takes nearly all the memory that a Jetson's CPU also needs.
os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")


class TensorFlowModel(BaseModel):
    input_errors = (tf.errors.InvalidArgumentError, ValueError)

    @classmethod
    def start_device(cls, settings: Settings) -> None:
        config = tf.config.experimental
        # Each raises if the program has already started TensorFlow, whose choices then stand.
        with contextlib.suppress(RuntimeError):
            if settings.get("device") == "cpu":
                config.set_visible_devices([], "GPU")
            if settings.get("threads"):
                tf.config.threading.set_intra_op_parallelism_threads(settings["threads"])
        gpus = config.get_visible_devices("GPU")
        if settings.get("device") == "gpu" and not gpus:
            raise RuntimeError("TensorFlow sees no GPU. Run `jetbench doctor` to find out why.")
        cls.device = "gpu" if gpus else "cpu"
        cls.create_context(settings)

    @classmethod
    def create_context(cls, settings: Settings) -> None:
        """TensorFlow starts its devices at the first op."""
        tf.add(tf.constant(1.0), 1.0).numpy()


def spec_of(name: str, dtype: Any, shape: Any) -> Spec:
    shape = tf.TensorShape(shape)
    sizes = None if shape.ndims is None else shape.as_list()
    return Spec(name, tf.as_dtype(dtype).base_dtype.name, sizes)


def graph_and_ends(function: Any) -> Tuple[Any, List[str]]:
    """Of a concrete function: its GraphDef, and the names of its outputs there."""
    return function.graph.as_graph_def(), [tensor.name for tensor in function.outputs]


def to_host(tensor: Any) -> Any:
    """Waits for the GPU. Ragged and sparse results hold several arrays."""
    if isinstance(tensor, tf.Tensor):
        return tensor.numpy()
    return [part.numpy() for part in tf.nest.flatten(tensor, expand_composites=True)]
