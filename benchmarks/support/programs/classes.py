import cv2
import numpy as np
import stopwatch
import tensorflow as tf


class Source:
    def __init__(self):
        self.cap = cv2.VideoCapture(stopwatch.VIDEO)

    def __next__(self):
        return self.cap.read()[1]


class Detector:
    def __init__(self):
        self.loaded = tf.saved_model.load(stopwatch.MODELS + "/saved_model")
        self.infer = self.loaded.signatures["serving_default"]
        self.anchors = np.random.RandomState(0).rand(20000, 4)

    def to_tensor(self, frame):
        small = cv2.resize(cv2.GaussianBlur(frame, (15, 15), 0), (32, 32))
        return tf.constant(small[None].astype(np.float32) / 255)

    def boxes_from(self, scores):
        return [box for box in self.anchors if box[0] * scores[0] > box[1]]  # planted

    def __call__(self, frame):
        x = self.to_tensor(frame)
        stopwatch.lap("preprocess")
        [scores] = self.infer(image=x).values()
        scores = scores.numpy()[0]
        stopwatch.lap("model")
        return self.boxes_from(scores)


class App:
    def __init__(self):
        self.source, self.detector = Source(), Detector()

    def draw(self, frame, boxes):
        for box in boxes[:200]:
            left, top, right, bottom = (int(each * 400) for each in box)
            cv2.rectangle(frame, (left, top), (right, bottom), (0, 0, 255), 2)

    def step(self):
        frame = next(self.source)
        stopwatch.lap("capture")
        boxes = self.detector(frame)
        stopwatch.lap("postprocess")
        self.draw(frame, boxes)
        stopwatch.lap("output")


app = App()
for _ in stopwatch.frames():
    app.step()
stopwatch.save()
