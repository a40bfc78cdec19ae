import cv2
import numpy as np
import stopwatch
import tensorflow as tf

model = tf.keras.models.load_model(stopwatch.MODELS + "/small_cnn.h5", compile=False)
cap, answers = cv2.VideoCapture(stopwatch.VIDEO), []
for _ in stopwatch.frames():
    x = cv2.resize(cap.read()[1], (32, 32)).astype(np.float32)[None] / 255
    stopwatch.lap("preprocess")
    scores = model.predict(x, verbose=0)
    stopwatch.lap("model")
    answers.append(scores[0].tolist())
stopwatch.save(answers=answers)
