"""python save_heavier.py MODEL.h5 FOLDER saves a model as it is, and with 10% more work.

The work is a matrix product before the network, which leaves the answers as they are. Its size is
found by this script's own timing, with the two taking turns call by call. The reported share
comes from a timing of its own, since one that was chosen for being near 10% would be biased.
"""

import json
import os
import sys
import time
from typing import Any

import numpy as np
import tensorflow as tf

MORE = 0.10
# Two loaded copies of one model differ by up to 3%, so a timing takes several.
STEPS_LOADS, FINAL_LOADS, SECONDS_A_LOAD = (1, 1, 1, 3, 12), 12, 10


def served(model: Any, size: int) -> Any:
    matrix = np.random.RandomState(0).rand(size, size).astype(np.float32) / max(size, 1)

    @tf.function(input_signature=[tf.TensorSpec([1, *model.input_shape[1:]], name="image")])
    def serve(image: Any) -> Any:
        if size:
            image += 1e-12 * tf.matmul(matrix * image[0, 0, 0, 0], matrix)[0, 0]
        return {"scores": model(image, training=False)}

    return serve.get_concrete_function()


def saved(model: Any, size: int, path: str) -> str:
    tf.saved_model.save(model, path, served(model, size))
    return path


def more_time(plain: str, heavier: str, image: Any, loads: int) -> float:
    def timed(loaded: Any) -> float:
        for _ in range(2):  # The first fills the caches.
            start = time.perf_counter()
            loaded.signatures["serving_default"](image=tf.constant(image))["scores"].numpy()
        return time.perf_counter() - start

    ratios = []
    for _ in range(loads):
        before, after = map(tf.saved_model.load, (plain, heavier))
        end = time.perf_counter() + SECONDS_A_LOAD
        while time.perf_counter() < end:
            ratios.append(timed(after) / timed(before))
    return float(np.median(ratios)) - 1


def main(source: str, folder: str) -> None:
    model = tf.keras.models.load_model(source, compile=False)
    image = np.random.rand(1, *model.input_shape[1:]).astype(np.float32)
    plain, path = saved(model, 0, os.path.join(folder, "plain")), os.path.join(folder, "heavier")
    size = 2 * model.input_shape[1]
    for loads in STEPS_LOADS:
        more = more_time(plain, saved(model, size, path), image, loads)
        size = max(1, round(size * np.clip(MORE / max(more, 0.01), 0.3, 3) ** 0.4))
    more = more_time(plain, saved(model, size, path), image, FINAL_LOADS)
    with open(os.path.join(folder, "more.json"), "w") as file:
        json.dump(more, file)


if __name__ == "__main__":
    main(*sys.argv[1:])
