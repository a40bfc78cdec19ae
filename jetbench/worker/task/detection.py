"""A detector's boxes, in the terms of COCO labels."""

import itertools
from typing import Any, Iterator, List, NamedTuple, Sequence, Tuple

import numpy as np

from ..feeds.shapes import channels_first
from ..runtimes.base import Arrays, Json
from ..runtimes.detections import Detector, Found
from .mean_ap import Boxes, mean_ap


class _Answer(NamedTuple):
    found: Found
    size: Tuple[int, int]  # The width and height of what the model was given.


def answers(reading: Json, feed: Arrays, outputs: Arrays) -> Iterator[_Answer]:
    shape = next((array.shape for array in feed.values() if array.ndim == 4), (1, 1, 1, 1))
    height, width = shape[2:] if channels_first(shape) else shape[1:3]
    for found in Detector(**reading["detector"]).images([outputs]):
        kept = found.scores > reading["min_score"]
        boxes, scores, classes = (each[kept] for each in found[:3])
        yield _Answer(Found(boxes, scores, classes, []), (width, height))


def readings(categories: List[int]) -> Iterator[Json]:
    """The ways in which detectors give their boxes and number their classes."""
    numberings = {
        "as COCO's ids": {n: n for n in categories},
        "from 0": dict(enumerate(categories)),
        "from 1": dict(enumerate(categories, 1)),
        "as COCO's ids less one": {n - 1: n for n in categories},
    }
    for y_first, in_pixels, numbering in itertools.product(
        (True, False), (False, True), numberings
    ):
        order = "top, left, bottom, right" if y_first else "left, top, right, bottom"
        unit = "pixels" if in_pixels else "shares of the frame"
        yield {
            "y_first": y_first,
            "in_pixels": in_pixels,
            "ids": list(numberings[numbering].items()),
            "said": f"boxes are {order} in {unit}, and classes count {numbering}",
        }


def score(
    reading: Json, given: Sequence[_Answer], truths: Sequence[Json], **how: Any
) -> Tuple[float, float, float]:
    """A true box is in shares of its image, which changes no overlap."""
    ids, found = dict(reading["ids"]), []
    for (boxes, scores, classes, _), size in given:
        corners = boxes[:, [1, 0, 3, 2]] if reading["y_first"] else boxes
        labels = np.array([ids.get(int(each), -1) for each in classes], int)
        found.append(Boxes(corners / (size * 2 if reading["in_pixels"] else 1), labels, scores))
    true = [
        Boxes(
            np.reshape(t["corners"], (-1, 4)), np.array(t["ids"], int), np.array(t["crowd"], bool)
        )
        for t in truths
    ]
    return mean_ap(found, true, **how)
