import cv2
import numpy as np
import stopwatch
import tensorflow as tf

finder = tf.keras.models.load_model(stopwatch.MODELS + "/small_cnn.h5", compile=False)
namer = tf.lite.Interpreter(stopwatch.MODELS + "/small_cnn.tflite")
namer.allocate_tensors()
[image], [output] = namer.get_input_details(), namer.get_output_details()


def find(frame, number):
    x = cv2.resize(frame, (32, 32)).astype(np.float32)[None] / 255
    stopwatch.lap("preprocess")
    scores = finder.predict_on_batch(x)
    stopwatch.lap("model")
    np.argsort(np.random.rand(60000) * scores.max())
    stopwatch.lap("postprocess")
    return [frame[20 * n :, 20 * n :] for n in range(1 + number % 4)]


def name(patch):
    patch = cv2.medianBlur(patch, 9)  # planted
    x = cv2.resize(patch, (32, 32)).astype(np.float32)[None] / 255
    stopwatch.lap("preprocess")
    namer.set_tensor(image["index"], x)
    namer.invoke()
    scores = namer.get_tensor(output["index"])
    stopwatch.lap("model")
    return scores.argmax()


cap = cv2.VideoCapture(stopwatch.VIDEO)
for number in stopwatch.frames():
    ok, frame = cap.read()
    stopwatch.lap("capture")
    names = [name(patch) for patch in find(frame, number)]
stopwatch.save()
