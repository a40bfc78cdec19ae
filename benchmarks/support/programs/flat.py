import cv2
import numpy as np
import stopwatch
import tensorflow as tf

model = tf.keras.models.load_model(stopwatch.MODELS + "/small_cnn.h5", compile=False)
cap = cv2.VideoCapture(stopwatch.VIDEO)
for _ in stopwatch.frames():
    ok, frame = cap.read()
    stopwatch.lap("capture")
    frame = cv2.bilateralFilter(frame, 15, 75, 75)  # planted
    x = cv2.resize(frame, (32, 32)).astype(np.float32)[None] / 255
    stopwatch.lap("preprocess")
    scores = model(x, training=False).numpy()
    stopwatch.lap("model")
    best = int(np.argmax(scores))
    stopwatch.lap("postprocess")
    cv2.putText(frame, str(best), (20, 40), cv2.FONT_HERSHEY_SIMPLEX, 1, (0, 255, 0))
    cv2.imencode(".jpg", frame)
    stopwatch.lap("output")
stopwatch.save()
