"""Saves small detectors that are built as real exports are: save_detectors.py FOLDER.

Their nodes have no telling names, and their weights are random but respond to a picture.
"""

import os
import sys
from pathlib import Path

import numpy as np
import tensorflow as tf

from tests.support.save_models import save_function

v1, Spec = tf.compat.v1, tf.TensorSpec
SIDE, CLASSES, MOST = 64, 12, 20
RANDOM = np.random.RandomState(0)


def layer(inputs, outputs, stride=1, gain=1.0):
    """Made eagerly, it has variables; inside a graph, constants."""
    values = np.float32(RANDOM.normal(0, gain / np.sqrt(9 * inputs), (3, 3, inputs, outputs)))
    weights = tf.Variable(values) if tf.executing_eagerly() else values
    HOLDER.weights += [weights] * tf.executing_eagerly()
    return lambda x: tf.nn.bias_add(tf.nn.conv2d(x, weights, stride, "SAME"), [-0.1] * outputs)


def backbone():
    first, second = layer(3, 8, 4, 2), layer(8, 16, 2, 2)
    return lambda images: tf.nn.relu(second(tf.nn.relu(first(images))))


def stretched(image):
    return v1.image.resize_bilinear([tf.cast(image, tf.float32) / 127.5 - 1], [SIDE, SIDE])[0]


def letterboxed(image):
    """And the share of each side that the picture fills."""
    height, width = tf.shape(image)[0], tf.shape(image)[1]
    pixels = tf.cast(image, tf.float32)[None]
    small = tf.cond(
        height < width,
        lambda: v1.image.resize_bilinear(pixels, [SIDE * height // width, SIDE]),
        lambda: v1.image.resize_bilinear(pixels, [SIDE, SIDE * width // height]),
    )[0]
    sides = tf.shape(small)[:2]
    padded = tf.pad(small / 127.5 - 1, [[0, SIDE - sides[0]], [0, SIDE - sides[1]], [0, 0]])
    padded.set_shape([SIDE, SIDE, 3])
    return padded, tf.cast(sides, tf.float32) / SIDE


def boxes_and_scores():
    features, to_boxes, to_scores = backbone(), layer(16, 4), layer(16, CLASSES + 1, gain=2)
    centres = np.float32(np.mgrid[:8, :8].reshape(2, -1).T + 0.5) / 8

    def predict(images):
        found, batch = features(images), tf.shape(images)[0]
        codes = tf.reshape(to_boxes(found), [batch, -1, 4])
        scores = tf.sigmoid(tf.reshape(to_scores(found), [batch, -1, CLASSES + 1]))
        middle, half = centres + codes[..., :2] / 10, tf.exp(codes[..., 2:] / 5) / 6
        return tf.concat([middle - half, middle + half], -1), scores, found

    return predict


def clipped(boxes, filled):
    """To the picture, in shares of it, and the rows that are then not empty."""
    columns = zip(tf.split(boxes, 4, 1), tf.unstack(filled) * 2)
    boxes = tf.concat([tf.maximum(tf.minimum(column, end), 0.0) for column, end in columns], 1)
    area = tf.reduce_prod(boxes[:, 2:] - boxes[:, :2], 1)
    return boxes / tf.tile(filled, [2]), tf.reshape(tf.where(area > 0), [-1])


def suppressed(boxes, scores, filled, is_old):
    """A class at a time. Old exports drop low scores and clip first, and new ones clip last."""
    parts = []
    for label in range(CLASSES):
        ours, own, rows = boxes, scores[:, label], tf.range(tf.shape(boxes)[0])
        if is_old:
            high = tf.reshape(tf.where(own > 1e-8), [-1])
            ours, own, rows = (tf.gather(each, high) for each in (ours, own, rows))
            ours, full = clipped(ours, filled)
            ours, own, rows = (tf.gather(each, full) for each in (ours, own, rows))
        kept = tf.image.non_max_suppression(ours, own, 5, 0.5, -np.inf if is_old else 1e-8)
        ours, own, rows = (tf.gather(each, kept) for each in (ours, own, rows))
        parts.append([ours, own, tf.zeros_like(own) + label, rows])
    fields = [tf.concat(each, 0) for each in zip(*parts)]
    order = tf.nn.top_k(fields[1], tf.size(fields[1])).indices
    fields = [tf.gather(each, order) for each in fields]
    if not is_old:
        fields[0], full = clipped(fields[0], filled)
        fields = [tf.gather(each, full) for each in fields]
    count = tf.minimum(MOST, tf.size(fields[1]))
    padding = [[0, MOST - count], [0, 0]]
    fields = [tf.pad(each[:count], padding[: each.shape.rank]) for each in fields]
    return (*fields, count)


def ssd(is_old):
    predict = boxes_and_scores()

    def detect(frames):
        images, filled = tf.map_fn(letterboxed, frames, dtype=(tf.float32, tf.float32))
        boxes, scores, _ = predict(images)
        found = tf.map_fn(
            lambda each: suppressed(*each, is_old),
            (boxes, scores[..., 1:], filled),
            dtype=(tf.float32, tf.float32, tf.float32, tf.int32, tf.int32),
        )
        return {
            "boxes": found[0],
            "scores": found[1],
            "classes": found[2] + 1,
            "anchors": found[3],
            "count": tf.cast(found[4], tf.float32),
            "raw_scores": scores,
        }

    return detect


def yolo():
    predict = boxes_and_scores()

    def detect(frames):
        boxes, scores, _ = predict(tf.image.resize(frames, [SIDE, SIDE]) * 2 - 1)
        found = tf.image.combined_non_max_suppression(
            boxes[:, :, None], scores, 5, MOST, 0.45, 0.25
        )
        return dict(zip(("boxes", "scores", "classes", "count"), found))

    return detect


def centernet():
    predict = boxes_and_scores()

    def detect(frames):
        boxes, scores, _ = predict(tf.map_fn(stretched, frames, dtype=tf.float32))
        heat = tf.reshape(tf.sqrt(scores), [1, 8, 8, CLASSES + 1])
        is_peak = tf.abs(heat - tf.nn.max_pool2d(heat, 3, 1, "SAME")) < 1e-6
        best, places = tf.nn.top_k(tf.reshape(heat * tf.cast(is_peak, tf.float32), [1, -1]), MOST)
        boxes = tf.gather(boxes, places // (CLASSES + 1), batch_dims=1)
        return {"boxes": boxes, "scores": best, "classes": places % (CLASSES + 1)}

    return detect


def two_stage():
    predict, head = boxes_and_scores(), layer(16, CLASSES, gain=4)

    def detect(frames):
        boxes, scores, features = predict(tf.map_fn(stretched, frames, dtype=tf.float32))
        kept = tf.image.non_max_suppression(boxes[0], scores[0, :, 0], 10, 0.7)
        proposals = tf.reshape(tf.gather(boxes[0], kept), [10, 4])
        crops = tf.image.crop_and_resize(features, proposals, [0] * 10, [8, 8])
        logits = tf.reduce_mean(head(tf.nn.max_pool2d(crops, 2, 2, "VALID")), [1, 2])
        found = suppressed(proposals, tf.nn.softmax(logits), tf.ones(2), is_old=False)
        return {name: each[None] for name, each in zip(("boxes", "scores", "classes"), found)}

    return detect


def with_a_loop_on_its_scores():
    predict = boxes_and_scores()

    def detect(frames):
        boxes, scores, _ = predict(tf.map_fn(stretched, frames, dtype=tf.float32))
        scores = tf.while_loop(lambda s: tf.reduce_max(s) > 0.8, lambda s: [s * 0.9], [scores])[0]
        best, rows = tf.nn.top_k(scores[..., 1], MOST)
        return {"boxes": tf.gather(boxes, rows, batch_dims=1), "scores": best}

    return detect


def save_frozen_ssd():
    """With TensorFlow 1's own loops and conditions."""
    v1.disable_control_flow_v2()
    with tf.Graph().as_default() as graph:
        outputs = ssd(is_old=True)(v1.placeholder(tf.uint8, [None, None, None, 3], "frames"))
        ends = [tf.identity(tensor, name).op.name for name, tensor in outputs.items()]
    graph_def = v1.graph_util.extract_sub_graph(graph.as_graph_def(), ends)
    Path("old_ssd.pb").write_bytes(graph_def.SerializeToString())


def save_tflite():
    """Its network takes milliseconds, since its parts are timed by differences."""

    def detect(frames):
        maps = tf.image.resize(frames, [SIDE, SIDE])
        for inputs, outputs in ((3, 128), (128, 128), (128, 3)):
            maps = tf.nn.relu(layer(inputs, outputs)(maps))
        return boxes_and_scores()(maps)[0]

    traced = tf.function(detect, autograph=False).get_concrete_function(Spec([1, 99, 99, 3]))
    Path("resizing.tflite").write_bytes(
        tf.lite.TFLiteConverter.from_concrete_functions([traced]).convert()
    )


if __name__ == "__main__":
    os.chdir(sys.argv[1])
    one_frame = Spec([1, None, None, 3], tf.uint8, "frames")
    for name, build, spec in (
        ("ssd", lambda: ssd(is_old=False), Spec([None, None, None, 3], tf.uint8, "frames")),
        ("yolo", yolo, Spec([None, None, None, 3], tf.float32, "frames")),
        ("centernet", centernet, one_frame),
        ("two_stage", two_stage, one_frame),
        ("looping", with_a_loop_on_its_scores, one_frame),
    ):
        HOLDER = tf.Module()
        HOLDER.weights = []
        save_function(name, build(), spec, holder=HOLDER)
    save_tflite()
    save_frozen_ssd()
