"""Chooses, from across all the user's inputs, which to check, to calibrate on and to score."""

from typing import List, NamedTuple

import numpy as np

CHECKED = 16
_STRETCHES = 50
_MOST_CALIBRATED, _CALIBRATED_SHARE = 100, 5
# Any stretch of its multiples fills the unit evenly.
_GOLDEN_RATIO = (5**0.5 - 1) / 2


class Draw(NamedTuple):
    """Places among the feeds, in rising order."""

    checked: List[int]
    calibration: List[int]
    judged: List[int]


def draw(count: int, most_held: int, most_judged: int) -> Draw:
    """Only a small set is checked or judged in full, and a calibrated model not even then."""
    places = np.arange(count)
    # Neighbours are shuffled, or the draw could fall in step with a cycle of classes.
    shuffled = (places * _STRETCHES // count + np.random.RandomState(0).rand(count)).argsort()
    order = shuffled[(places * _GOLDEN_RATIO % 1).argsort().argsort()].tolist()
    calibrated = min(-(-(count - 1) // _CALIBRATED_SHARE), _MOST_CALIBRATED, most_held)
    calibration, others = order[count - calibrated :], order[: count - calibrated]
    judged = order if count <= most_judged else others[:most_judged]
    return Draw(sorted(order[: min(CHECKED, most_held)]), sorted(calibration), sorted(judged))
