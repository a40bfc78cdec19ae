"""Pictures of coloured rectangles, whose true boxes are known. The colour is the class."""

from typing import Any, Tuple

import numpy as np

COLOURS = ((230, 40, 40), (40, 220, 40), (50, 60, 235))
_CELL = 64


def scene(random: Any, height: int, width: int, side: int = 320) -> Tuple[Any, Any, Any]:
    """The pixels, the boxes (top, left, bottom, right, from 0 to 1) and their classes from 0.

    Once it is resized to a square of this `side`, its rectangles have the same size and density.
    """
    pixels = random.randint(90, 140, (height, width, 3)).astype(np.uint8)
    rows, columns = side // (2 * _CELL), side // _CELL
    boxes, classes = [], random.randint(0, len(COLOURS), rows * columns)
    for (row, column), label in zip(np.ndindex(rows, columns), classes):
        tall, wide = random.uniform(0.4, 0.84, 2) / columns
        top = row / rows + random.uniform(0, 1 / rows - tall)
        left = column / columns + random.uniform(0, 1 / columns - wide)
        boxes.append([top, left, top + tall, left + wide])
        y0, x0, y1, x1 = (np.array(boxes[-1]) * ([height, width] * 2)).astype(int)
        pixels[y0:y1, x0:x1] = COLOURS[label]
    return pixels, np.array(boxes, np.float32), classes
