"""Holds B's kept outputs against A's. Two formats of one model may name them differently."""

import math
from typing import Any, Dict, List

import numpy as np

from ..channel import Channel
from ..runtimes.accuracy import compare
from ..runtimes.base import Arrays
from ..runtimes.detections import Detector
from ..runtimes.samples import read_samples


def run(arguments: Dict[str, Any], channel: Channel) -> None:
    limits = arguments["tolerance"], arguments["score_threshold"]
    sides, repeats = [], []
    for path in arguments["paths"]:
        *outputs, again = read_samples(path)
        sides.append(outputs[: arguments["count"]])
        repeats.append(compare(outputs, [again, *outputs[1:]], *limits).error)
    a, b = sides
    names = _counterparts(a, b)
    b = [{ours: sample[theirs] for ours, theirs in names.items()} for sample in b]
    found = compare(a, b, *limits)
    is_detector = Detector.found_in(a, arguments["score_threshold"]) is not None
    steady = compare(a, b, *limits, is_two_stage=True) if is_detector else found
    channel.report(**found._asdict(), steady_error=steady.error, errors_of_repeats=repeats)


def _counterparts(a: List[Arrays], b: List[Arrays]) -> Dict[str, str]:
    """For each of A's outputs, B's of the same name, or else the nearest that is left."""
    names = {name: name for name in a[0] if name in b[0]}
    pairs = [(ours, theirs) for ours in a[0] for theirs in b[0]]
    for ours, theirs in sorted(pairs, key=lambda pair: _distance(a[0][pair[0]], b[0][pair[1]])):
        if ours not in names and theirs not in names.values():
            names[ours] = theirs
    return names


def _distance(ours: Any, theirs: Any) -> float:
    if ours.shape != theirs.shape:
        return math.inf
    if "O" in (ours.dtype.kind, theirs.dtype.kind):
        return float(np.any(ours != theirs))
    return float(np.nansum(np.abs(ours.astype(float) - theirs.astype(float))))
