"""Made-up values that a model of any kind will accept."""

import importlib
import re
from typing import Any, List

import numpy as np

from ..runtimes.base import BadInput, Spec

_LARGEST_ELEMENT_COUNT = 2**29  # 2 GiB of float32: past this, the shape is a typing slip.
_ENCODED_IMAGE_NAME = re.compile("image|img|jpe?g|png|frame", re.IGNORECASE)
_EXAMPLE_NAME = re.compile("example|serialized", re.IGNORECASE)


def generate(spec: Spec, shape: List[int]) -> Any:
    if np.prod(shape, dtype=float) > _LARGEST_ELEMENT_COUNT:
        raise BadInput(f"The shape {shape} for {spec.name} is over the limit of 2**29 values.")
    random = np.random.RandomState(0)
    if spec.dtype == "string":
        return np.full(shape, _text(spec, random), dtype=object)
    dtype = numpy_dtype(spec)
    if dtype.kind == "b":
        # A lone flag is most likely is_training; an array, a mask.
        return np.full(shape, bool(shape))
    if dtype.kind not in "iu":
        return np.asarray(random.random_sample(shape), dtype)
    if dtype.itemsize == 1:  # Pixels, or quantized values.
        return np.asarray(random.randint(0, 256, shape)).astype(dtype)
    # The one value that is valid as an id, a length and a mask alike.
    return np.ones(shape, dtype)


def numpy_dtype(spec: Spec) -> Any:
    try:
        return np.dtype(spec.dtype)
    except TypeError as error:
        raise BadInput(f"No value can be made for the input {spec}.") from error


def _text(spec: Spec, random: Any) -> Any:
    if _EXAMPLE_NAME.search(spec.name):
        return b""  # A tf.Example with no features.
    if not _ENCODED_IMAGE_NAME.search(spec.name):
        return "the quick brown fox"
    tf = importlib.import_module("tensorflow")
    return tf.image.encode_jpeg(random.randint(0, 256, (224, 224, 3)).astype(np.uint8)).numpy()
