"""Pictures of coloured rectangles, whose true boxes are known. The colour is the class."""

from typing import Any, Tuple

import numpy as np

COLOURS = ((230, 40, 40), (40, 220, 40), (50, 60, 235))


def scene(random: Any, height: int, width: int) -> Tuple[Any, Any, Any]:
    """The pixels, the boxes (top, left, bottom, right, from 0 to 1) and their classes from 0."""
    pixels = random.randint(90, 140, (height, width, 3)).astype(np.uint8)
    boxes, classes = [], random.randint(0, len(COLOURS), 2)
    for half, label in enumerate(classes):
        tall, wide = random.uniform(0.2, 0.42, 2)
        top, left = random.uniform(0, 1 - tall), half / 2 + random.uniform(0, 0.5 - wide)
        boxes.append([top, left, top + tall, left + wide])
        y0, x0, y1, x1 = (np.array(boxes[-1]) * ([height, width] * 2)).astype(int)
        pixels[y0:y1, x0:x1] = COLOURS[label]
    return pixels, np.array(boxes, np.float32), classes
