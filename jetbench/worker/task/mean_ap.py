"""COCO's mean average precision: overlaps from 0.5 to 0.95, all sizes, 100 boxes a class."""

import collections
from typing import Any, Dict, List, NamedTuple, Sequence, Tuple

import numpy as np

_OVERLAPS = np.linspace(0.5, 0.95, 10)
_RECALLS = np.linspace(0, 1, 101)
_MOST_BOXES = 100
_RESAMPLES = 200


class Boxes(NamedTuple):
    """One image's. `marks` are the scores of detections, or whether a true box is a crowd."""

    corners: Any  # Left, top, right, bottom.
    classes: Any
    marks: Any


class _Curve(NamedTuple):
    """One class's detections, best first, and its true boxes. `hits` has a row for each overlap."""

    images: Any
    hits: Any
    misses: Any
    true_images: Any


def mean_ap(
    found: Sequence[Boxes], truths: Sequence[Boxes], resamples: int = _RESAMPLES
) -> Tuple[float, float, float]:
    """With a 95% interval from resampling the images."""
    curves, count, random = _curves(found, truths), len(truths), np.random.RandomState(0)
    value = _mean(curves, np.ones(count))
    draws = [np.bincount(random.randint(count, size=count), None, count) for _ in range(resamples)]
    # A resample has fewer distinct boxes, which shifts it, so only its spread is taken.
    values = np.array([_mean(curves, weights) for weights in draws] or [value])
    low, high = value + np.percentile(values, [2.5, 97.5]) - np.median(values)
    return value, max(float(low), 0), min(float(high), 1)


def _curves(found: Sequence[Boxes], truths: Sequence[Boxes]) -> List[_Curve]:
    true_images: Dict[int, List[int]] = collections.defaultdict(list)
    for image, truth in enumerate(truths):
        for label in truth.classes[~truth.marks]:
            true_images[label].append(image)
    pieces: Dict[int, List[Any]] = collections.defaultdict(list)
    for image, (ours, truth) in enumerate(zip(found, truths)):
        for label in set(ours.classes.tolist()) & set(true_images):
            rows, wanted = np.flatnonzero(ours.classes == label), truth.classes == label
            rows = rows[np.argsort(-ours.marks[rows], kind="mergesort")[:_MOST_BOXES]]
            outcomes = _matched(ours.corners[rows], truth.corners[wanted], truth.marks[wanted])
            pieces[label].append((ours.marks[rows], np.full(len(rows), image), *outcomes))
    curves = []
    nothing = np.empty(0), np.empty(0, int), *np.empty((2, len(_OVERLAPS), 0), bool)
    for label, images in true_images.items():
        scores, *columns = (np.concatenate(each, -1) for each in zip(nothing, *pieces[label]))
        order = np.argsort(-scores, kind="mergesort")
        image, hits, misses = (each[..., order] for each in columns)
        curves.append(_Curve(image, hits, misses, np.array(images)))
    return curves


def _matched(ours: Any, true: Any, is_crowd: Any) -> Tuple[Any, Any]:
    """The hits and the misses. A detection on a crowd is neither, nor one of negative area."""
    hits = np.zeros((len(_OVERLAPS), len(ours)), bool)
    our_area, true_area = ((each[:, 2:] - each[:, :2]).prod(1) for each in (ours, true))
    if not len(true):
        return hits, ~hits & (our_area >= 0)
    sides = np.minimum(ours[:, None, 2:], true[:, 2:]) - np.maximum(ours[:, None, :2], true[:, :2])
    shared = sides.clip(0).prod(2)
    whole = our_area[:, None] + np.where(is_crowd, 0, true_area - shared)
    overlaps = np.divide(shared, whole, out=np.zeros_like(shared), where=shared > 0)
    is_enough = overlaps[:, None] >= _OVERLAPS[:, None]
    free = np.tile(~is_crowd, (len(_OVERLAPS), 1))
    for row in np.flatnonzero(is_enough[:, 0].any(1)):
        fitting = np.where(free & is_enough[row], overlaps[row], 0)
        hits[:, row] = fitting.any(1)
        best = len(true) - 1 - fitting[:, ::-1].argmax(1)  # Of equals, COCO takes the last.
        free[hits[:, row], best[hits[:, row]]] = False
    return hits, ~hits & (our_area >= 0) & ~(is_enough & is_crowd).any(2).T


def _mean(curves: List[_Curve], weights: Any) -> float:
    precisions = []
    for curve in curves:
        true = weights[curve.true_images].sum()
        if true:
            hits, misses = ((each * weights[curve.images]).cumsum(1) for each in curve[1:3])
            precision = hits / np.maximum(hits + misses, 1)
            best_from_here = np.maximum.accumulate(precision[:, ::-1], 1)[:, ::-1]
            for recall, row in zip(hits / true, best_from_here):
                places = np.searchsorted(recall, _RECALLS)
                precisions.append(row[places[places < len(row)]].sum() / len(_RECALLS))
    return float(np.mean(precisions)) if precisions else 0.0
