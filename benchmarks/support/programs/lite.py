import cv2
import numpy as np
import stopwatch
import tensorflow as tf

interpreter = tf.lite.Interpreter(stopwatch.MODELS + "/small_cnn.tflite")
interpreter.allocate_tensors()
[image], [output] = interpreter.get_input_details(), interpreter.get_output_details()
picture = cv2.imencode(".png", cv2.VideoCapture(stopwatch.VIDEO).read()[1])[1]
for _ in stopwatch.frames():
    frame = cv2.imdecode(picture, cv2.IMREAD_COLOR)  # planted
    stopwatch.lap("capture")
    x = cv2.resize(frame.astype(np.float64) / 255, (32, 32)).astype(np.float32)[None]
    stopwatch.lap("preprocess")
    interpreter.set_tensor(image["index"], x)
    interpreter.invoke()
    scores = interpreter.get_tensor(output["index"])
    stopwatch.lap("model")
    total = sum(index * index for index in range(20000))
    stopwatch.lap("postprocess")
stopwatch.save()
