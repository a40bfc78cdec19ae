import queue
import threading
import time

import cv2
import numpy as np
import stopwatch
import tensorflow as tf

model = tf.keras.models.load_model(stopwatch.MODELS + "/small_cnn.h5", compile=False)
infer = tf.function(lambda x: model(x, training=False))
frames = queue.Queue(maxsize=1)


def camera():
    cap, due = cv2.VideoCapture(stopwatch.VIDEO), time.monotonic()
    while True:
        due = max(due + 1 / 30, time.monotonic())
        time.sleep(max(0, due - time.monotonic()))
        frames.put(cap.read()[1])


threading.Thread(target=camera, daemon=True).start()
for _ in stopwatch.frames():
    frame = frames.get()
    stopwatch.lap("waiting")
    x = cv2.resize(frame, (32, 32)).astype(np.float32)[None] / 255
    stopwatch.lap("preprocess")
    scores = infer(x).numpy()
    stopwatch.lap("model")
    ranking = sorted(np.tile(scores[0], 2000).tolist())
    stopwatch.lap("postprocess")
    cv2.imencode(".png", frame, [cv2.IMWRITE_PNG_COMPRESSION, 1])  # planted
    stopwatch.lap("output")
stopwatch.save()
