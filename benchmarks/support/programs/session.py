import time

import cv2
import numpy as np
import stopwatch
import tensorflow as tf

v1 = tf.compat.v1
v1.disable_eager_execution()


def main(sess):
    signature = v1.saved_model.load(sess, ["serve"], stopwatch.MODELS + "/saved_model")
    signature = signature.signature_def["serving_default"]
    [image], [output] = signature.inputs.values(), signature.outputs.values()
    cap = cv2.VideoCapture(stopwatch.VIDEO)
    for _ in stopwatch.frames():
        ok, frame = cap.read()
        stopwatch.lap("capture")
        pixels = np.array(frame[::2, ::2].tolist(), np.float32)  # planted
        x = cv2.resize(pixels, (32, 32))[None] / 255
        stopwatch.lap("preprocess")
        scores = sess.run(output.name, {image.name: x})
        stopwatch.lap("model")
        np.sort(np.random.rand(200000) * scores.max())
        stopwatch.lap("postprocess")
        time.sleep(0.005)
        stopwatch.lap("waiting")


with v1.Session() as session:
    main(session)
stopwatch.save()
