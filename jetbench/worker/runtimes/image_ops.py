"""TensorFlow's image ops in numpy. They sample where it does, which OpenCV and Pillow do not."""

import functools
import importlib
import io
from typing import Any, Dict, Tuple

import numpy as np

from .array_ops import Kernel

_F = np.float32
_BAND = 32  # Lines at a time, which then stay in the cache and need no fresh pages.
_MUCH_WIDER = 4  # From here, picking the columns first costs less than blending whole lines.
_Taps = Tuple[Any, Any, Any]  # For each new place: the two old ones, and the second's weight.


def _scale(old: int, new: int, align_corners: bool) -> Any:
    return _F(old - 1) / _F(new - 1) if align_corners and new > 1 else _F(old) / _F(new)


def _taps(places: Any, length: int) -> _Taps:
    below = np.floor(places)
    first, second = (np.clip(p, 0, length - 1).astype(np.intp) for p in (below, np.ceil(places)))
    return first, second, places - below


@functools.lru_cache(maxsize=8)
def _resizing_taps(old: int, new: int, align_corners: bool, is_centred: bool) -> _Taps:
    shift = _F(0.5 * is_centred)
    return _taps((np.arange(new, dtype=_F) + shift) * _scale(old, new, align_corners) - shift, old)


def _blended(first: Any, second: Any, weight: Any) -> Any:
    """It may write over `second`."""
    first, result = np.asarray(first, _F), np.asarray(second, _F)
    result -= first
    result *= weight
    result += first
    return result


def _resize_bilinear(
    images: Any, size: Any, *, align_corners: bool, half_pixel_centers: bool
) -> Any:
    (count, height, width, channels), (tall, wide) = images.shape, size.tolist()
    if (tall, wide) == (height, width):
        return np.asarray(images, _F)
    above, below, down = _resizing_taps(height, tall, align_corners, half_pixel_centers)
    left, right, across = _resizing_taps(width, wide, align_corners, half_pixel_centers)
    across = across.repeat(channels).reshape(wide, channels)  # Broadcasting over three is slow.
    resized = np.empty((count, tall, wide, channels), _F)
    for band in (slice(start, start + _BAND) for start in range(0, tall, _BAND)):
        pair = [images.take(rows[band], 1) for rows in (above, below)]
        if width > _MUCH_WIDER * wide:
            pair = [_blended(each.take(left, 2), each.take(right, 2), across) for each in pair]
        lines = _blended(pair[0], pair[1], down[band, None, None])
        if width <= _MUCH_WIDER * wide:
            lines = _blended(lines.take(left, 2), lines.take(right, 2), across)
        resized[:, band] = lines
    return resized


def _resize_nearest(
    images: Any, size: Any, *, align_corners: bool, half_pixel_centers: bool
) -> Any:
    for axis, new in enumerate(size.tolist(), 1):
        old = images.shape[axis]
        places = np.arange(new, dtype=_F) + _F(0.5 * half_pixel_centers)
        places = places * _scale(old, new, align_corners) + _F(0.5 * align_corners)
        images = images.take(places.astype(np.intp), axis, mode="clip")
    return images


def _cropping_taps(start: Any, end: Any, old: int, new: int, is_nearest: bool) -> Tuple[_Taps, Any]:
    """Along one axis; and which of the new places lie outside the image."""
    last = _F(old - 1)
    places = np.atleast_1d((start + end) * _F(0.5) * last)
    if new > 1:
        places = start * last + np.arange(new, dtype=_F) * ((end - start) * last / _F(new - 1))
    outside = ~((places >= 0) & (places <= last))
    return _taps(np.nan_to_num(np.floor(places + _F(0.5)) if is_nearest else places), old), outside


def _crop_and_resize(
    images: Any, boxes: Any, sources: Any, size: Any, *, method: str, extrapolation_value: float
) -> Any:
    crops = np.empty((len(boxes), *size.tolist(), images.shape[3]), _F)
    for crop, box, source in zip(crops, boxes, sources):
        image = images[source]
        ((above, below, down), off_rows), ((left, right, across), off_columns) = (
            _cropping_taps(box[axis], box[axis + 2], old, new, method == "nearest")
            for axis, (old, new) in enumerate(zip(image.shape, crop.shape[:2]))
        )
        start = left.min()
        spanned = image[:, start : right.max() + 1]  # Most boxes are far narrower than the image.
        lines = _blended(spanned[above], spanned[below], down[:, None, None])
        pair = lines.take(left - start, 1), lines.take(right - start, 1)
        crop[...] = _blended(*pair, across[:, None])
        crop[off_rows] = crop[:, off_columns] = extrapolation_value
    return crops


def _max_pool(images: Any, *, ksize: Any, strides: Any, padding: str) -> Any:
    """An axis at a time. The sizes and strides are in the order of the axes, in either format."""
    for axis, (size, stride) in enumerate(zip(ksize, strides)):
        length = images.shape[axis]
        count = -(-(length if padding == "SAME" else length - size + 1) // stride)
        lead = max((count - 1) * stride + size - length, 0) // 2
        if (size, stride) == (1, 1):
            continue
        # Repeating the edge changes no maximum.
        padded = images.take(np.arange(-lead, length + size), axis, mode="clip").swapaxes(0, axis)
        shifted = (padded[step::stride][:count] for step in range(size))
        images = functools.reduce(np.maximum, shifted).swapaxes(0, axis)
    return images


def _decode(content: Any, *, channels: int = 3) -> Any:
    file = io.BytesIO(np.asarray(content, object).item())
    image = importlib.import_module("PIL.Image").open(file)
    pixels = np.asarray(image.convert({1: "L", 3: "RGB", 4: "RGBA"}.get(channels, image.mode)))
    return pixels.reshape(*pixels.shape[:2], -1)


def _start_of_text(text: Any, position: Any, length: Any) -> Any:
    """By which TensorFlow 1 tells the formats apart."""
    return np.array(np.asarray(text, object).item()[int(position) :][: int(length)], object)


def _with_rank(array: Any, *, rank: int) -> Any:
    """With leading axes of size 1 added or taken away."""
    return array.reshape(((1,) * rank + array.shape)[-rank:])


DECODERS: Dict[str, Kernel] = {
    **dict.fromkeys(("DecodeBmp", "DecodeImage", "DecodeJpeg", "DecodePng"), _decode),
    "DecodeGif": lambda content: _decode(content)[None],
}
KERNELS: Dict[str, Kernel] = {
    **DECODERS,
    "CropAndResize": _crop_and_resize,
    "MaxPool": _max_pool,
    "ResizeBilinear": _resize_bilinear,
    "ResizeNearestNeighbor": _resize_nearest,
    "Substr": _start_of_text,
    "WithRank": _with_rank,
}
