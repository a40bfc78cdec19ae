"""Non-maximum suppression in numpy, with TensorFlow's answers.

TensorFlow suppresses each class in full and then keeps the best of all. Here all classes are
walked together from the best score down, which stops as soon as the list is full.
"""

import collections
import itertools
from typing import Any, Counter, Dict, Iterator, NamedTuple, Optional, Tuple

import numpy as np

from .array_ops import Kernel, floor_of_best

_TINY = np.finfo(np.float32).tiny
_CHUNK = 128  # Candidates whose overlaps are taken at once.
_WIDENING = 8


class _Rules(NamedTuple):
    per_class: int
    iou: float
    score: float  # A score must be above it.
    skips_empty: bool = False


def _overlaps(ours: Any, theirs: Any) -> Any:
    """Intersection over union, of each of our boxes with each of theirs. Both are _spans."""
    (y0, x0, y1, x1, area), (top, left, bottom, right, their_area) = ours[:, :, None], theirs
    shared = np.minimum(y1, bottom)
    shared -= np.maximum(y0, top)
    across = np.minimum(x1, right)
    across -= np.maximum(x0, left)
    np.maximum(shared, 0, out=shared)
    shared *= np.maximum(across, 0, out=across)
    union = np.add(area, their_area, out=across)
    union -= shared
    return np.divide(shared, np.maximum(union, _TINY, out=union), out=shared)


def _spans(boxes: Any) -> Any:
    """Five rows: the lower corner, the upper corner, and the area."""
    first, second = boxes.T[:2], boxes.T[2:]
    low, high = np.minimum(first, second), np.maximum(first, second)
    return np.array([*low, *high, (high[0] - low[0]) * (high[1] - low[1])])


def _has_area(boxes: Any) -> Any:
    return (boxes[:, 2:] - boxes[:, :2]).prod(1) > 0


def _best_first(scores: Any, above: float) -> Iterator[Tuple[Any, Any]]:
    """Chunks of rows and classes. Only as much is sorted as is asked for."""
    wanted, ceiling = 4 * _CHUNK, np.inf
    while ceiling > above:
        floor = max(floor_of_best(scores, wanted), scores.dtype.type(above))
        rows, classes = np.divmod(np.flatnonzero(scores > floor), scores.shape[1])
        values = scores[rows, classes]
        order = np.lexsort((classes, -values))[np.count_nonzero(values > ceiling) :]
        for start in range(0, len(order), _CHUNK):
            yield rows[order[start : start + _CHUNK]], classes[order[start : start + _CHUNK]]
        if floor == scores.dtype.type(above):
            return
        wanted, ceiling = wanted * _WIDENING, min(floor, ceiling)


def _survivors(boxes: Any, scores: Any, rules: _Rules) -> Iterator[Tuple[int, int]]:
    """Their rows and classes. `boxes` is [rows, classes, 4], and `scores` [rows, classes]."""
    kept_spans, kept_classes = np.empty((5, 0), boxes.dtype), np.empty(0, np.intp)
    counts: Counter[int] = collections.Counter()
    for offered, labels in _best_first(scores, rules.score):
        corners = boxes[offered, labels]
        spans = _spans(corners)
        beaten = (_overlaps(kept_spans, spans) > rules.iou) & (kept_classes[:, None] == labels)
        is_free = ~beaten.any(0) & (_has_area(corners) if rules.skips_empty else True)
        rows, classes, spans = offered[is_free], labels[is_free], spans.compress(is_free, 1)
        spares = (_overlaps(spans, spans) <= rules.iou) | (classes[:, None] != classes)
        alive, kept = np.ones(len(rows), bool), []
        for place, (row, label) in enumerate(zip(rows.tolist(), classes.tolist())):
            if alive[place] and counts[label] < rules.per_class:
                alive &= spares[place]
                counts[label] += 1
                kept.append(place)
                yield row, label
        kept_spans = np.concatenate([kept_spans, spans.take(kept, 1)], 1)
        kept_classes = np.concatenate([kept_classes, classes[kept]])


def _soft_survivors(
    boxes: Any, scores: Any, rules: _Rules, sigma: float
) -> Iterator[Tuple[int, float]]:
    """Their rows and scores. An overlap lowers a score rather than removing its box."""
    rows = np.flatnonzero(scores > rules.score)
    left, spans = scores[rows], _spans(boxes)
    while len(rows):
        best = int(left.argmax())
        yield rows[best], left[best]
        overlaps = _overlaps(spans[:, rows[best : best + 1]], spans[:, rows])[0]
        left = left * np.exp(np.float32(-0.5 / sigma) * overlaps * overlaps)
        stays = left > rules.score
        stays[best] = False
        rows, left = rows[stays], left[stays]


def padded(array: Any, length: int) -> Any:
    result = np.zeros((length, *array.shape[1:]), array.dtype)
    result[: len(array)] = array
    return result


def _suppress(
    boxes: Any,
    scores: Any,
    most: Any,
    iou: Any,
    above: Any = -np.inf,
    sigma: Any = 0,
    *,
    pad_to_max_output_size: bool = False,
    min_score: float = -np.inf,
) -> Tuple[Any, Any, Any]:
    """The rows, their scores and their count."""
    rules = _Rules(int(most), iou, max(above, min_score))
    if sigma > 0:
        found = _soft_survivors(boxes, scores, rules, sigma)
    else:
        found = (
            (row, scores[row]) for row, _ in _survivors(boxes[:, None], scores[:, None], rules)
        )
    pairs = np.array(list(itertools.islice(found, int(most)))).reshape(-1, 2)
    length = int(most) if pad_to_max_output_size else len(pairs)
    rows, kept = padded(pairs, length).T
    return rows.astype(np.int32), kept.astype(scores.dtype), np.int32(len(pairs))


def _suppress_with_count(
    *inputs: Any, pad_to_max_output_size: bool, min_score: float = -np.inf
) -> Tuple[Any, Any]:
    return _suppress(*inputs, pad_to_max_output_size=pad_to_max_output_size, min_score=min_score)[
        ::2
    ]


def _suppress_classes(
    boxes: Any,
    scores: Any,
    *window: Any,
    per_class: int,
    total: int,
    iou: float,
    above: float,
    clips: Optional[str] = None,
    reframes: bool = False,
    min_score: float = -np.inf,
) -> Tuple[Any, ...]:
    """The boxes, scores and classes of the best of all classes, their count, and their rows.

    `clips` to the `window` (four corners' values) "before" or "after" suppression, and drops
    what is then empty. `reframes` gives the boxes as shares of the window.
    """
    scores = scores.reshape(-1, scores.shape[-1])
    boxes = boxes.reshape(len(scores), -1, 4) if len(scores) else boxes.reshape(0, 1, 4)
    low, high = (np.tile(np.float32(window[part]), 2) for part in (slice(2), slice(2, 4)))
    if clips == "before":
        boxes = np.maximum(np.minimum(boxes, high), low)
    boxes = np.broadcast_to(boxes, (*scores.shape, 4))
    rules = _Rules(per_class, iou, max(above, min_score), skips_empty=clips == "before")
    found = _survivors(boxes, scores, rules)
    chosen = np.empty((0, 2), np.intp)
    while len(chosen) < total:
        more = np.array(list(itertools.islice(found, total - len(chosen))), np.intp)
        if not len(more):
            break
        if clips == "after":
            more = more[_has_area(np.maximum(np.minimum(boxes[more[:, 0], more[:, 1]], high), low))]
        chosen = np.concatenate([chosen, more])
    rows, classes = chosen.T
    corners = boxes[rows, classes]
    if clips:
        corners = np.maximum(np.minimum(corners, high), low)
    if reframes:
        corners = (corners - low) / (high - low)
    lists = (padded(each, total) for each in (corners, scores[rows, classes], np.float32(classes)))
    return (*lists, np.int32(len(rows)), rows)


def _combined(
    boxes: Any,
    scores: Any,
    per_class: Any,
    total: Any,
    iou: Any,
    above: Any,
    *,
    pad_per_class: bool,
    clip_boxes: bool,
    min_score: float = -np.inf,
) -> Tuple[Any, ...]:
    total = min(total, per_class * scores.shape[2]) if pad_per_class else total
    limits: Any = {"per_class": int(per_class), "total": int(total), "iou": iou, "above": above}
    images = [
        _suppress_classes(*pair, min_score=min_score, **limits) for pair in zip(boxes, scores)
    ]
    corners, *others = map(np.stack, list(zip(*images))[:4])
    return (np.clip(corners, 0, 1) if clip_boxes else corners, *others)


SUPPRESSIONS: Dict[str, Kernel] = {
    "CombinedNonMaxSuppression": _combined,
    "NonMaxSuppressionV2": _suppress,
    "NonMaxSuppressionV3": _suppress,
    "NonMaxSuppressionV4": _suppress_with_count,
    "NonMaxSuppressionV5": _suppress,
    "SuppressClasses": _suppress_classes,
}
KERNELS: Dict[str, Kernel] = {
    **SUPPRESSIONS,
    "GatherPadded": lambda array, rows, *, total: padded(array[rows], total),
}
