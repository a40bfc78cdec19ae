"""Compares a detector's boxes as sets, since near ties swap places in the list."""

import math
from typing import Any, Iterator, List, NamedTuple, Optional, Tuple

import numpy as np

from .base import Arrays

_SAME_OBJECT_IOU = 0.5  # Suppression may keep either of two boxes that overlap this much.
_SIDES = 4  # Moving each side by 1% costs about 4% of the overlap.


class Found(NamedTuple):
    """One image's detections."""

    boxes: Any
    scores: Any
    classes: Any
    extras: List[Any]


class Detector(NamedTuple):
    """The names of the outputs that describe detections."""

    boxes: str
    scores: str
    classes: Optional[str]
    counts: Optional[str]
    others: List[str]  # With a row for each detection, such as masks or anchor indices.
    threshold: float

    @classmethod
    def found_in(cls, samples: List[Arrays], threshold: float) -> Optional["Detector"]:
        """Boxes, with a score for each, listed best first as suppression leaves them."""
        shapes = {name: np.shape(value) for name, value in samples[0].items()}
        for boxes, shape in sorted(shapes.items(), key=lambda item: "box" not in item[0].lower()):
            rows = shape[:-1]
            beside = [name for name in shapes if shapes[name] == rows]
            scores = [name for name in beside if _is_ranking(samples, name)]
            if len(shape) not in (2, 3) or shape[-1] != _SIDES or not scores:
                continue
            score = max(scores, key=lambda name: not _is_whole(samples, name))
            labels = [name for name in beside if name != score and _is_whole(samples, name)]
            label = min(labels, key=lambda name: "class" not in name.lower(), default=None)
            per_image = [name for name in shapes if shapes[name] == rows[:-1]]
            count = next((name for name in per_image if _is_whole(samples, name)), None)
            named = (boxes, score, label, count)
            others = [n for n in shapes if shapes[n][: len(rows)] == rows and n not in named]
            return cls(boxes, score, label, count, others, threshold)
        return None

    @property
    def outputs(self) -> List[str]:
        return (
            list(filter(None, [self.boxes, self.scores, self.classes, self.counts])) + self.others
        )

    def count(self, samples: List[Arrays]) -> int:
        return sum(int((found.scores >= self.threshold).sum()) for found in self.images(samples))

    def error(self, expected: List[Arrays], actual: List[Arrays], share: float) -> float:
        """The worst change in a score, or the usual change in a box if that is larger."""
        outcomes = [
            outcome
            for old, new in zip(self.images(expected), self.images(actual))
            for outcome in (*self._matches(old, new), *self._matches(new, old))
        ]
        changes = [change for _, change in outcomes if change is not None]
        if len(changes) * 2 < len(outcomes):
            return 1.0
        scores = [score for score, _ in outcomes]
        return max(worst_of(scores or [0], share), float(np.median(changes or [0])))

    def images(self, samples: List[Arrays]) -> Iterator[Found]:
        for sample in samples:
            scores = np.asarray(sample[self.scores], float)
            for image in np.ndindex(*scores.shape[:-1]):
                valid = slice(int(sample[self.counts][image]) if self.counts else None)
                classes = sample[self.classes] if self.classes else np.zeros_like(scores)
                extras = [np.asarray(sample[name])[image][valid] for name in self.others]
                boxes = np.asarray(sample[self.boxes], float)[image][valid]
                yield Found(boxes, scores[image][valid], classes[image][valid], extras)

    def _matches(self, ours: Found, theirs: Found) -> Iterator[Tuple[float, Optional[float]]]:
        """For each confident detection of ours: the change in its score, and in its box."""
        free = np.ones(len(theirs.scores), bool)
        # A list of fixed length loses what falls below its last entry.
        is_full = len(theirs.scores) >= len(ours.scores) > 0
        floor = max(self.threshold, theirs.scores.min()) if is_full else self.threshold
        for row in np.flatnonzero(ours.scores >= self.threshold):
            overlaps = _overlaps(ours.boxes[row], theirs.boxes)
            gaps = np.abs(theirs.scores - ours.scores[row])
            fitting = free & (theirs.classes == ours.classes[row]) & (overlaps >= _SAME_OBJECT_IOU)
            if not fitting.any():
                yield abs(float(ours.scores[row] - floor)), None
                continue
            match = int(np.argmin(np.where(fitting, 1 - overlaps + gaps, np.inf)))
            free[match] = False
            extras = [_change(a[row], b[match], a) for a, b in zip(ours.extras, theirs.extras)]
            yield float(gaps[match]), max([(1 - overlaps[match]) / _SIDES, *extras])


def worst_of(errors: Any, share: float) -> float:
    """Of the best `share` of them."""
    return float(np.sort(errors)[math.ceil(len(errors) * share) - 1])


def _is_whole(samples: List[Arrays], name: str) -> bool:
    arrays = [np.asarray(sample[name]) for sample in samples]
    return all(a.dtype.kind in "iu" or (a.dtype.kind == "f" and (a % 1 == 0).all()) for a in arrays)


def _is_ranking(samples: List[Arrays], name: str) -> bool:
    arrays = [np.asarray(sample[name]) for sample in samples]
    if any(a.dtype.kind != "f" or not a.ndim or not ((a >= 0) & (a <= 1)).all() for a in arrays):
        return False
    # One row an image is a batch of plain regressions, as from a face-box model.
    is_a_list = any(a.shape[-1] != 1 for a in arrays)
    return is_a_list and all((np.diff(a) <= 0).all() for a in arrays)


def _overlaps(box: Any, boxes: Any) -> Any:
    """Intersection over union. Boxes with no area overlap only where they coincide."""
    one, many = np.sort(box.reshape(2, 2), 0), np.sort(boxes.reshape(-1, 2, 2), 1)
    shared = np.clip(np.minimum(one[1], many[:, 1]) - np.maximum(one[0], many[:, 0]), 0, None)
    union = np.prod(one[1] - one[0]) + np.prod(many[:, 1] - many[:, 0], 1) - shared.prod(1)
    coincide = np.isclose(one, many, rtol=1e-3, atol=1e-6).all((1, 2))
    return np.where(union > 0, shared.prod(1) / np.where(union > 0, union, 1), coincide)


def _change(old: Any, new: Any, all_rows: Any) -> float:
    if all_rows.dtype.kind != "f":
        return float(np.mean(old != new))
    return float(np.abs(new - old).max() / (np.abs(all_rows).max() or 1))
