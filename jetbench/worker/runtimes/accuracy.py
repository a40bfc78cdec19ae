"""Compares two models' outputs over several inputs.

An error is a share of how much the output varies from one input to the next. Against its size
instead, a model that always gave the same answer would pass wherever outputs barely move.
"""

from typing import Any, Dict, List, NamedTuple, Optional

import numpy as np

from .base import Arrays
from .detections import Detector, worst_of

_LEAST_SCALE = 0.01  # Of an output's size: rounding must not count against a steady output.
_TELLING_VARIATION = 4  # In tolerances. With less, a constant answer could pass.
# In a two-stage detector, rounding decides which proposals are kept, in what order, and whether a
# crop at the frame's edge ends inside it. So the worst quarter of its rows is passed over.
_STEADY_SHARE = 0.75


class Comparison(NamedTuple):
    """`error` is the least tolerance that would pass; None where none would."""

    error: Optional[float]
    output: Optional[str]
    problem: Optional[str] = None
    proves_nothing: Optional[str] = None
    errors: Dict[str, float] = {}  # Of each output. A detector's are under its boxes.


def compare(
    expected: List[Arrays],
    actual: List[Arrays],
    tolerance: float,
    score_threshold: float,
    is_two_stage: bool = False,
) -> Comparison:
    share = _STEADY_SHARE if is_two_stage else 1
    detector = Detector.found_in(expected, score_threshold)
    matched = detector.outputs if detector else []
    problem = _malformed(expected, actual, free_length=matched)
    if problem:
        return problem
    errors: Dict[str, float] = {}
    telling = False
    for name in expected[0]:
        if name not in matched:
            pairs = [(np.asarray(e[name]), np.asarray(a[name])) for e, a in zip(expected, actual)]
            errors[name], variation = _error_and_variation(pairs, share)
            telling |= variation > 0 and variation >= min(1, _TELLING_VARIATION * tolerance)
    doubt = None if telling else "the outputs barely change from one input to the next"
    if detector:
        errors[detector.boxes] = detector.error(expected, actual, share)
        doubt = None if detector.count(expected) else f"nothing scored {score_threshold:g} or more"
    worst = max(errors, key=errors.__getitem__)
    return Comparison(errors[worst], worst, proves_nothing=doubt, errors=errors)


def _malformed(
    expected: List[Arrays], actual: List[Arrays], free_length: List[str]
) -> Optional[Comparison]:
    for wanted, given in zip(expected, actual):
        for name in wanted:
            if name not in given:
                return Comparison(None, name, "is missing")
            old, new = np.asarray(wanted[name]), np.asarray(given[name])
            if old.shape != new.shape and not (name in free_length and old.ndim == new.ndim):
                return Comparison(None, name, f"has shape {new.shape}, not {old.shape}")
            if new.dtype.kind in "fc" and np.isnan(new).any():
                return Comparison(None, name, "has NaN")
            if old.dtype.kind == "f" and old.shape == new.shape:
                infinite = np.isinf(old) | np.isinf(new)
                if np.isnan(old).any() or (old[infinite] != new[infinite]).any():
                    return Comparison(None, name, "is finite in only one of the two")
    return None


def _error_and_variation(pairs: List[Any], share: float) -> Any:
    """Both as shares of the output's scale."""
    pairs = [(old, new) for old, new in pairs if old.size]
    if not pairs:
        return 0.0, 0.0
    same_shape = len({old.shape for old, _ in pairs}) == 1
    if pairs[0][0].dtype.kind not in "fc":
        wrong = sum(int(np.sum(_plain(old) != _plain(new))) for old, new in pairs)
        changes = [np.mean(old != pairs[0][0]) for old, _ in pairs] if same_shape else [1]
        return wrong / sum(old.size for old, _ in pairs), float(max(changes))
    join = np.stack if same_shape else lambda arrays: np.concatenate([a.ravel() for a in arrays])
    old, new = (join([_finite(array) for array in side]) for side in zip(*pairs))
    # In [..., rows, columns], pixel coordinates in one column would hide the scores in the next.
    across = tuple(range(old.ndim - 1)) if old.ndim >= 4 else None
    variation = np.abs(old - old.mean(0)).max(across) * 2
    scale = np.maximum(variation, _LEAST_SCALE * np.abs(old).max(across))
    scale = np.maximum(scale, np.median(scale))
    scale = np.where(scale > 0, scale, max(scale.max(), np.finfo(np.float32).tiny))
    errors = np.abs(new - old) / scale
    error = errors.max() if share == 1 else worst_of(errors.max(-1).ravel(), share)
    return float(error), float((variation / scale).max())


def _finite(array: Any) -> Any:
    return np.where(np.isinf(array), 0, array).astype(np.result_type(array, np.float64))


def _plain(array: Any) -> Any:
    """Runtimes differ on whether text comes back as str or bytes."""
    if array.dtype.kind not in "OSU":
        return array
    return np.array([x.encode() if isinstance(x, str) else x for x in array.flat], dtype=object)
