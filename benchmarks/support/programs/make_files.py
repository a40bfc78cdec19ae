"""python make_files.py FOLDER adds what the programs need to a copy of the small CNN's folder."""

import os
import sys

import cv2
import numpy as np
import onnx
import tensorflow as tf

os.chdir(sys.argv[1])
with open("small_cnn.tflite", "wb") as file:
    file.write(tf.lite.TFLiteConverter.from_saved_model("saved_model").convert())
x, y = (onnx.helper.make_tensor_value_info(n, onnx.TensorProto.FLOAT, [32, 32, 3]) for n in "xy")
graph = onnx.helper.make_graph([onnx.helper.make_node("Relu", ["x"], ["y"])], "tiny", [x], [y])
opsets = [onnx.helper.make_opsetid("", 13)]
onnx.save(onnx.helper.make_model(graph, opset_imports=opsets, ir_version=7), "tiny.onnx")
cv2.imwrite("dot.bmp", np.zeros((1, 1, 3), np.uint8))
video = cv2.VideoWriter("video.avi", cv2.VideoWriter_fourcc(*"MJPG"), 30, (640, 480))
scene = cv2.resize(np.random.RandomState(0).randint(0, 256, (60, 240, 3), np.uint8), (1920, 480))
for frame in range(400):
    video.write(np.ascontiguousarray(scene[:, 3 * frame : 3 * frame + 640]))
video.release()
