"""Feeds from image frames. The parent decodes them, in measure/user_inputs.py."""

import os
from typing import Any, Callable, Dict, Iterator, List, Sequence

import numpy as np

from ..runtimes.base import Arrays, BadInput, Spec
from .arrays import MOST_FEED_BYTES, bytes_in
from .generated import numpy_dtype
from .shapes import Shapes, channels_first

Ask = Callable[..., Dict[str, Any]]
_MODES = {1: "L", 3: "RGB"}  # Pillow's, by the number of channels.


class FrameFeeds:
    """`count` feeds, made of `items` frames."""

    def __init__(self, request: Dict[str, Any], shapes: Shapes, ask: Ask) -> None:
        self._spec, self._shapes, self._ask = _image_input(shapes), shapes, ask
        self._rows, self._pixel_range = shapes.rows(self._spec), request["pixel_range"]
        self.items = request["frames"]["available"]
        self.count = -(-self.items // self._rows)
        self._timed = request["frames"]["count"]

    def first(self, most: int) -> List[Arrays]:
        """All with the size of the first frame, as a camera's are."""
        feeds: List[Arrays] = []
        shape, size = self._shape(0), 0
        for start in range(0, self._timed, self._rows):
            batch = [(start + row) % self._timed for row in range(self._rows)]
            feeds.append(self._feed(batch, shape, self._ask))
            size += bytes_in(feeds[-1])
            if len(feeds) == most or size + bytes_in(feeds[-1]) > MOST_FEED_BYTES:
                break
        return feeds

    def at(self, places: Sequence[int]) -> Iterator[Arrays]:
        """Each with its own size, where the model leaves that open."""
        paths = set()

        def ask(**question: Any) -> Dict[str, Any]:
            answer = self._ask(**question)
            paths.add(answer["path"])
            return answer

        for start in (place * self._rows for place in places):
            own = range(start, min(start + self._rows, self.items))
            yield self._feed(list(map(int, np.resize(own, self._rows))), self._shape(start), ask)
            while paths:  # Thousands of decoded frames would fill the disk.
                os.remove(paths.pop())

    def _feed(self, batch: List[int], shape: List[int], ask: Ask) -> Arrays:
        spec = self._spec
        if spec.dtype == "string":
            return {spec.name: _encoded(batch, shape, ask)}
        return {spec.name: _pixels(batch, spec, shape, self._pixel_range, ask)}

    def _shape(self, frame: int) -> List[int]:
        """A side that the model leaves open is this frame's."""
        spec, shapes = self._spec, self._shapes
        sizes = shapes.given.get(spec.name, spec.shape) or []
        if spec.dtype == "string" or None not in sizes[1:]:
            return shapes.resolve(spec)
        size = self._ask(size_of=frame)
        sides = [size["height"], size["width"]]
        return shapes.resolve(spec, [1, 3, *sides] if channels_first(sizes) else [1, *sides, 3])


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


def _encoded(batch: List[int], shape: List[int], ask: Ask) -> Any:
    paths = [ask(index=index, mode="encoded", width=0, height=0)["path"] for index in batch]
    files = [np.fromfile(path, np.uint8).tobytes() for path in paths]
    return np.resize(np.array(files, dtype=object), shape)


def _pixels(
    batch: List[int], spec: Spec, shape: List[int], pixel_range: List[float], ask: Ask
) -> Any:
    """A line at a time and in place, since any copy would count as the model's memory."""
    array = np.empty(shape, numpy_dtype(spec))
    images = array.transpose(0, 2, 3, 1) if channels_first(shape) else array
    _, height, width, channels = images.shape
    if channels not in _MODES:
        raise BadInput(f"Frames have 1 or 3 channels, which does not fit the input {spec}.")
    values = np.arange(256) - 128 * (array.dtype == np.int8)
    if array.dtype.kind == "f":
        low, high = pixel_range
        values = low + values / 255 * (high - low)
    for image, index in zip(images, batch):
        decoded = ask(index=index, mode=_MODES[channels], width=width, height=height)
        with open(decoded["path"], "rb") as file:
            for line in image:
                line[:] = values[np.frombuffer(file.read(line.size), np.uint8)].reshape(line.shape)
    return array
