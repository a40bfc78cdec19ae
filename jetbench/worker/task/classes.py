"""A classifier's top class, and how often it is right."""

import math
from typing import Any, Dict, Iterator, List, Sequence, Tuple

import numpy as np

from ..runtimes.base import Arrays

_Z = 1.959964


def class_outputs(outputs: Arrays, rows: int) -> List[str]:
    """Those with a score for each class, one score for two classes, or the class itself."""
    return [
        name
        for name, array in sorted(outputs.items())
        if array.shape[:1] == (rows,)
        and array.dtype.kind in "fiu"
        and array.size == rows * max(array.shape[1:], default=1)
    ]


def is_a_classifiers(name: str, samples: List[Arrays]) -> bool:
    """With no labels to tell, only by what an embedding or a regression would not have."""
    scores = np.concatenate([each[name].reshape(len(each[name]), -1) for each in samples])
    if scores.dtype.kind != "f" or scores.shape[1] < 2:
        return False
    are_shares = (scores >= 0).all() and np.allclose(scores.sum(1), 1, atol=0.01)
    return bool(are_shares or "logit" in name.lower())


def answers(reading: Dict[str, Any], _: Arrays, outputs: Arrays) -> Iterator[int]:
    for scores in outputs[reading["outputs"][0]]:
        if scores.size > 1:
            yield int(scores.argmax())
        else:
            yield int(
                scores.item() > reading["divide"] if scores.dtype.kind == "f" else scores.item()
            )


def score(_: Any, given: Sequence[int], truths: Sequence[int]) -> Tuple[float, float, float]:
    """With Wilson's interval, which holds near 100% too."""
    count = len(given)
    share = sum(answer == truth for answer, truth in zip(given, truths)) / count
    pull = _Z**2 / count
    margin = math.sqrt(pull * share * (1 - share) + pull**2 / 4)
    low, high = ((share + pull / 2 + side * margin) / (1 + pull) for side in (-1, 1))
    return share, max(min(low, share), 0), min(max(high, share), 1)
