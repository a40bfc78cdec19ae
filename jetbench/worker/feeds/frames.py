"""Feeds from image frames, which jobs/decode_frames.py has turned into arrays."""

from typing import Any, Dict, List, Tuple

import numpy as np

from ..runtimes.base import Arrays, BadInput, Spec
from .arrays import MOST_FEED_BYTES
from .generated import numpy_dtype
from .shapes import Shapes, channels_first

_GREY_WEIGHTS = (0.299, 0.587, 0.114)


def feeds_from_frames(
    frames: List[Dict[str, str]], shapes: Shapes, request: Dict[str, Any]
) -> Tuple[List[Arrays], int]:
    """The first feeds that the frames make, and how many all of them would make."""
    spec = _image_input(shapes)
    rows = shapes.rows(spec)
    feeds: List[Arrays] = []
    size = 0
    for start in range(0, len(frames), rows):
        batch = [frames[(start + row) % len(frames)] for row in range(rows)]
        if spec.dtype == "string":
            array = _encoded(batch, shapes.resolve(spec))
        else:
            array = _pixels(batch, spec, _shape(spec, shapes, frames[0]), request["pixel_range"])
        feeds.append({spec.name: array})
        size += array.nbytes
        if len(feeds) == request["most"] or size + array.nbytes > MOST_FEED_BYTES:
            break
    return feeds, -(-request["frame_count"] // rows)


def _image_input(shapes: Shapes) -> Spec:
    def rank(spec: Spec) -> int:
        return len(shapes.given.get(spec.name, spec.shape) or ())

    images = [spec for spec in shapes.specs if rank(spec) == 4]
    images = images or [spec for spec in shapes.specs if spec.dtype == "string"]
    if len(images) != 1:
        raise BadInput(
            "Frames need exactly one input that takes a batch of images, and this model's "
            f"inputs are {shapes.listed()}. Give arrays in a .npy or .npz file instead."
        )
    return images[0]


def _shape(spec: Spec, shapes: Shapes, first_frame: Dict[str, str]) -> List[int]:
    height, width, _ = np.load(first_frame["array"], mmap_mode="r").shape
    planar = channels_first(shapes.given.get(spec.name, spec.shape) or [])
    return shapes.resolve(spec, [1, 3, height, width] if planar else [1, height, width, 3])


def _encoded(batch: List[Dict[str, str]], shape: List[int]) -> Any:
    files = [np.fromfile(frame["file"], np.uint8).tobytes() for frame in batch]
    return np.resize(np.array(files, dtype=object), shape)


def _pixels(
    batch: List[Dict[str, str]], spec: Spec, shape: List[int], pixel_range: List[float]
) -> Any:
    planar = channels_first(shape)
    height, width, channels = (shape[2], shape[3], shape[1]) if planar else shape[1:]
    if channels not in (1, 3):
        raise BadInput(f"Frames have 1 or 3 channels, which does not fit the input {spec}.")
    pixels = np.stack([_resized(np.load(frame["array"]), height, width) for frame in batch])
    if channels == 1:
        pixels = np.rint(pixels.dot(_GREY_WEIGHTS))[..., np.newaxis]
    dtype = numpy_dtype(spec)
    if dtype.kind == "f":
        low, high = pixel_range
        pixels = low + pixels / 255 * (high - low)
    elif dtype == np.int8:
        pixels = pixels.astype(np.int16) - 128
    return np.ascontiguousarray(pixels.transpose(0, 3, 1, 2) if planar else pixels, dtype)


def _resized(image: Any, height: int, width: int) -> Any:
    """Nearest neighbour, in numpy, so that no TensorFlow op warms up before the first call."""
    rows = ((np.arange(height) + 0.5) * image.shape[0] / height).astype(int)
    columns = ((np.arange(width) + 0.5) * image.shape[1] / width).astype(int)
    return image[rows][:, columns]
