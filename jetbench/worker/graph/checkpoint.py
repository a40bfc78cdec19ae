"""A SavedModel's variables, read from their index alone."""

import os
from typing import Optional

import numpy as np
import tensorflow as tf

_TRAINING_STATE = ("OPTIMIZER_SLOT", "optimizer/", "keras_api/metrics", "_CHECKPOINTABLE")


def parameter_count(path: str) -> Optional[int]:
    """None where the weights are constants of the graph."""
    prefix = os.path.join(path, "variables", "variables")
    if not os.path.exists(f"{prefix}.index"):
        return None
    sizes = [
        int(np.prod(shape))
        for name, shape in tf.train.list_variables(prefix)
        if not any(mark in name for mark in _TRAINING_STATE)
    ]
    return sum(sizes) or None
