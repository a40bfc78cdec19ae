"""python save_heavier.py MODEL.h5 FOLDER saves a model as it is, and with 10% more work.

The work is a matrix product before the network, which leaves the answers as they are. Its size is
found by this script's own timing, with the two taking turns call by call.
"""

import json
import os
import sys
import time
from typing import Any

import numpy as np
import tensorflow as tf

MORE = 0.10
NEAR_ENOUGH = 0.005
ROUGH_STEPS, MOST_STEPS = 4, 20
ROUGH_S, FINE_S = 5, 45


def served(model: Any, size: int) -> Any:
    matrix = np.random.RandomState(0).rand(size, size).astype(np.float32) / max(size, 1)

    @tf.function(input_signature=[tf.TensorSpec([1, *model.input_shape[1:]], name="image")])
    def serve(image: Any) -> Any:
        if size:
            image += 1e-12 * tf.matmul(matrix * image[0, 0, 0, 0], matrix)[0, 0]
        return {"scores": model(image, training=False)}

    return serve.get_concrete_function()


def saved(model: Any, size: int, path: str) -> Any:
    tf.saved_model.save(model, path, served(model, size))
    return tf.saved_model.load(path)


def more_time(plain: Any, heavier: Any, image: Any, seconds: float) -> float:
    def timed(loaded: Any) -> float:
        for _ in range(2):  # The first fills the caches.
            start = time.perf_counter()
            loaded.signatures["serving_default"](image=tf.constant(image))["scores"].numpy()
        return time.perf_counter() - start

    ratios, end = [], time.perf_counter() + seconds
    while time.perf_counter() < end:
        ratios.append(timed(heavier) / timed(plain))
    return float(np.median(ratios)) - 1


def main(source: str, folder: str) -> None:
    model = tf.keras.models.load_model(source, compile=False)
    image = np.random.rand(1, *model.input_shape[1:]).astype(np.float32)
    plain, path = saved(model, 0, os.path.join(folder, "plain")), os.path.join(folder, "heavier")
    size = 2 * model.input_shape[1]
    for step in range(MOST_STEPS):
        is_rough = step < ROUGH_STEPS
        more = more_time(plain, saved(model, size, path), image, ROUGH_S if is_rough else FINE_S)
        if abs(more - MORE) <= NEAR_ENOUGH and not is_rough:
            break
        size = max(1, round(size * np.clip(MORE / max(more, 0.01), 0.3, 3) ** 0.4))
    else:
        sys.exit("No size came near enough.")
    with open(os.path.join(folder, "more.json"), "w") as file:
        json.dump(more, file)


if __name__ == "__main__":
    main(*sys.argv[1:])
