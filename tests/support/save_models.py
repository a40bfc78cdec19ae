"""Saves the tests' models with the running interpreter's TensorFlow: save_models.py FOLDER."""

import os
import sys
from pathlib import Path

import numpy as np
import tensorflow as tf
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

keras, layers = tf.keras, tf.keras.layers
IS_KERAS_3 = hasattr(keras, "ops")
Spec = tf.TensorSpec

CUSTOM_LAYER = """
import tensorflow as tf

class Doubler(tf.keras.layers.Layer):
    def call(self, x):
        return 2 * x
"""


def small_cnn():
    image = keras.Input((32, 32, 3), name="image")
    features = layers.Conv2D(8, 3, strides=2, activation="relu")(image)
    features = layers.GlobalAveragePooling2D()(layers.Conv2D(8, 3, activation="relu")(features))
    return keras.Model(image, layers.Dense(4, name="scores")(features))


def save_function(name, function, *specs, holder=None):
    traced = tf.function(function, autograph=False).get_concrete_function(*specs)
    holder = holder or tf.Module()
    holder.traced = traced
    tf.saved_model.save(holder, name, signatures=traced)


def save_keras_as_saved_model(model, name):
    if IS_KERAS_3:
        model.export(name)
    else:
        model.save(name)


def save_cnn_in_each_format():
    model = small_cnn()
    model.save("cnn.h5")
    model.save("cnn.keras")
    model.save_weights("cnn.weights.h5")
    save_keras_as_saved_model(model, "cnn")

    filters = tf.Variable(np.random.RandomState(0).normal(size=(3, 3, 3, 4)).astype("float32"))

    @tf.function(input_signature=[Spec([None, 16, 16, 3], name="image")])
    def convolve(image):
        return tf.reduce_mean(tf.nn.conv2d(image, filters, 1, "SAME"), [1, 2])

    frozen = convert_variables_to_constants_v2(convolve.get_concrete_function())
    graph_def = frozen.graph.as_graph_def()
    for node in graph_def.node:  # As in a graph from before there was this attribute.
        node.attr.pop("explicit_paddings", None)
    Path("frozen.pb").write_bytes(graph_def.SerializeToString())
    converter = tf.lite.TFLiteConverter.from_concrete_functions([frozen])
    Path("model.tflite").write_bytes(converter.convert())


def save_keras_oddities():
    Path("my_layers.py").write_text(CUSTOM_LAYER)
    sys.path.insert(0, os.getcwd())
    from my_layers import Doubler

    keras.Sequential([keras.Input((4,)), Doubler(), layers.Dense(2)]).save("custom.h5")

    steps, extra = keras.Input((5, 3), name="steps"), keras.Input((2,), name="extra")
    fused = layers.LSTM(4, name="fused")(steps)
    stepwise = layers.GRU(4, recurrent_dropout=0.2, name="stepwise")(steps)
    joined = layers.Concatenate()([fused, stepwise, extra])
    outputs = [layers.Dense(1, name="first")(joined), layers.Dense(2, name="second")(joined)]
    keras.Model([steps, extra], outputs).save("rnn.h5")
    relu = layers.LSTM(4, activation="relu", name="encoder")
    save_keras_as_saved_model(keras.Model(steps, relu(steps)), "stepwise_rnn")


def save_tensorflow_1_model():
    v1 = tf.compat.v1
    with v1.Session(graph=tf.Graph()) as session:
        x = v1.placeholder(tf.float32, [None, 3], "x")
        y = tf.matmul(x, v1.Variable(np.ones((3, 2), "float32"), use_resource=False))
        session.run(v1.global_variables_initializer())
        signature = v1.saved_model.predict_signature_def({"features": x}, {"y": y})
        builder = v1.saved_model.Builder("tf1")
        builder.add_meta_graph_and_variables(session, ["train"])
        builder.add_meta_graph(["serve"], signature_def_map={"serving_default": signature})
        builder.save()


def matmul_in_a_loop(dtype):
    @tf.function(autograph=False)
    def inner(x):
        return tf.matmul(x, x, name="product")

    def outer(x):
        rows = tf.shape(x)[0] * 2 // 2  # int32 shape arithmetic, which is no fault.
        body = lambda i, y: (i + 1, inner(y))  # noqa: E731
        return {"y": tf.reshape(tf.while_loop(lambda i, y: i < 2, body, [0, x])[1], [rows, -1])}

    holder = tf.Module()
    unreachable = Spec([2, 2], tf.int32)
    holder.unused = tf.function(lambda x: tf.matmul(x, x), input_signature=[unreachable])
    save_function(f"matmul_{dtype.name}", outer, Spec([8, 8], dtype, "x"), holder=holder)


def detector(image):
    pixels = tf.reduce_mean(tf.cast(image, tf.float32), -1)
    scores = tf.reshape(pixels, [-1])[:32] / 255
    boxes = tf.stack([scores, scores, scores + 0.1, scores + 0.1], 1)
    kept = [tf.image.non_max_suppression(boxes, scores + label, 5) for label in range(12)]
    return {"kept": tf.concat(kept, 0), "pixels": tf.size(pixels)}


def mixed(ids, flag, text):
    rows = tf.gather(tf.eye(3), ids)
    return {"rows": tf.where(flag, rows, -rows), "length": tf.strings.length(text)}


def pinned(x):
    with tf.device("/CPU:0"):
        return {"y": tf.matmul(x, x)}


def save_signatures():
    for dtype in (tf.int32, tf.float32, tf.float64):
        matmul_in_a_loop(dtype)
    save_function("detector", detector, Spec([1, None, None, 3], tf.uint8, "image"))
    specs = Spec([None, 4], tf.int64, "ids"), Spec([], tf.bool, "flag")
    save_function("mixed", mixed, *specs, Spec([None], tf.string, "text"))
    save_function("pinned", pinned, Spec([4, 4], name="x"))
    picky = lambda x: {"y": tf.matmul(x, tf.ones([7, 2]))}  # noqa: E731
    save_function("picky", picky, Spec([None, None], name="x"))
    save_function("constant", lambda x: {"y": 0.001 + 0 * x}, Spec([1, 4], name="x"))
    tf.saved_model.save(tf.Module(), "no_signature")


def save_frames():
    os.mkdir("frames")
    random = np.random.RandomState(0)
    for name, encode, channels in (
        ("1.jpg", tf.image.encode_jpeg, 3),
        ("2.PNG", tf.image.encode_png, 4),
        ("10.jpeg", tf.image.encode_jpeg, 1),
    ):
        pixels = random.randint(0, 256, (48, 64, channels)).astype("uint8")
        Path("frames", name).write_bytes(encode(pixels).numpy())


if __name__ == "__main__":
    os.chdir(sys.argv[1])
    save_cnn_in_each_format()
    save_keras_oddities()
    save_tensorflow_1_model()
    save_signatures()
    save_frames()
