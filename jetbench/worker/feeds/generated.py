"""Made-up values that a model of any kind will accept, and that differ enough to move it."""

import importlib
import re
from typing import Any, Collection, List

import numpy as np

from ..runtimes.base import Arrays, BadInput, Spec

_LARGEST_ELEMENT_COUNT = 2**29  # 2 GiB of float32: past this, the shape is a typing slip.
_ENCODED_IMAGE_NAME = re.compile("image|img|jpe?g|png|frame", re.IGNORECASE)
_EXAMPLE_NAME = re.compile("example|serialized", re.IGNORECASE)
_WORDS = ["red", "fox", "jumps", "over", "the", "lazy", "dog", "in", "a", "field"]
_PATCHES = 4  # Along each axis. Plain noise averages out to the same features every time.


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


def varied(feed: Arrays, names: Collection[str], count: int) -> List[Arrays]:
    """Copies of the feed, with new values for the named inputs."""
    random = np.random.RandomState(1)
    return [
        {name: _like(array, random) if name in names else array for name, array in feed.items()}
        for _ in range(count)
    ]


def _like(array: Any, random: Any) -> Any:
    kind = array.dtype.kind
    if kind == "O" and array.size and isinstance(array.flat[0], str):
        return np.full(array.shape, " ".join(random.choice(_WORDS, random.randint(1, 9))), object)
    if kind == "O" or (kind in "biu" and array.ndim < 2):  # Files, flags and lengths.
        return array
    if kind == "b" or (kind in "iu" and array.itemsize > 1):  # Every vocabulary has 0 and 1.
        return random.randint(0, 2, array.shape).astype(array.dtype)
    patches = random.random_sample([min(size, _PATCHES) for size in array.shape])
    places = [np.arange(size) * min(size, _PATCHES) // size for size in array.shape]
    values = 0.75 * patches[np.ix_(*places)] + 0.25 * random.random_sample(array.shape)
    values = np.asarray(values * random.uniform(0.5, 1))
    return (
        (values * 255).astype(np.uint8).view(array.dtype)
        if kind in "iu"
        else values.astype(array.dtype)
    )
