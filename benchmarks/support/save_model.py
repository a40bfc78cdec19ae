"""python save_model.py NAME FOLDER saves a model with random weights as H5 and as a SavedModel."""

import os
import sys
from typing import Any

import numpy as np
import tensorflow as tf

keras = tf.keras


def small_cnn() -> Any:
    image = keras.Input((32, 32, 3), name="image")
    features = image
    for width in (16, 32):
        features = keras.layers.Conv2D(width, 3, activation="relu")(features)
        features = keras.layers.MaxPooling2D()(features)
    scores = keras.layers.Dense(10, activation="softmax")(keras.layers.Flatten()(features))
    return keras.Model(image, scores)


def settle_batch_statistics(model: Any, images: Any) -> None:
    """Until then, a deep model with random weights gives one output for every input."""
    for layer in model.layers:
        if isinstance(layer, keras.layers.BatchNormalization):
            layer.momentum = 0.0
    model(images, training=True)


def save(name: str, folder: str) -> None:
    getattr(keras.utils, "set_random_seed", tf.random.set_seed)(0)
    model = {
        "mobilenet": lambda: keras.applications.MobileNetV2(weights=None),
        "resnet50": lambda: keras.applications.ResNet50(weights=None),
        "small_cnn": small_cnn,
    }[name]()
    images = np.random.RandomState(0).rand(4, *model.input_shape[1:]).astype(np.float32)
    settle_batch_statistics(model, images)
    first, second = np.asarray(model(images[:2], training=False))
    if np.allclose(first, second):
        sys.exit(f"The outputs of {name} do not depend on its inputs.")
    os.makedirs(folder)
    model.save(os.path.join(folder, f"{name}.h5"))
    is_keras_3 = hasattr(keras, "ops")
    (model.export if is_keras_3 else model.save)(os.path.join(folder, "saved_model"))


if __name__ == "__main__":
    save(*sys.argv[1:])
