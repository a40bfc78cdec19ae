"""Saves the built-in model: a small image classifier with random weights."""

from typing import Any, Dict

import numpy as np
import tensorflow as tf

from ..channel import Channel

_WIDTHS = (3, 16, 32, 64, 128)
_CLASSES = 10


def run(arguments: Dict[str, Any], channel: Channel) -> None:
    tf.compat.v1.enable_eager_execution()
    random = np.random.RandomState(0)

    def weights(*shape: int) -> Any:
        scale = np.sqrt(2 / np.prod(shape[:-1]))
        return tf.Variable(random.normal(0, scale, shape).astype(np.float32))

    model = tf.Module()
    model.filters = [weights(3, 3, *pair) for pair in zip(_WIDTHS, _WIDTHS[1:])]
    model.head = weights(_WIDTHS[-1], _CLASSES)

    def classify(image: Any) -> Dict[str, Any]:
        for filters in model.filters:
            image = tf.nn.relu(tf.nn.conv2d(image, filters, strides=2, padding="SAME"))
        return {"scores": tf.nn.softmax(tf.matmul(tf.reduce_mean(image, [1, 2]), model.head))}

    signature = [tf.TensorSpec([None, 224, 224, 3], tf.float32, "image")]
    model.classify = tf.function(classify, input_signature=signature, autograph=False)
    tf.saved_model.save(model, arguments["path"], signatures=model.classify)
