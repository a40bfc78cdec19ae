"""Calls each kind of model as programs do, and saves what it got: uses_models.py MODELS RESULT."""

import json
import os
import sys

import numpy as np
import tensorflow as tf

MODELS, RESULT = map(os.path.abspath, sys.argv[1:])
v1, random, got = tf.compat.v1, np.random.RandomState(0), {}


def note(name, value):
    def leaf(each):
        kind = "tensor" if tf.is_tensor(each) else type(each).__name__
        array = np.asarray(each)
        return [kind, array.dtype.name, array.shape, array.astype(float).ravel().tolist()]

    got[name] = [
        repr(tf.nest.map_structure(lambda _: 0, value)),
        *map(leaf, tf.nest.flatten(value)),
    ]


def noise(*shape):
    return random.rand(*shape).astype("float32")


def keras_file():
    model = tf.keras.models.load_model("cnn.h5", compile=False)
    model.compile("adam", "mse")
    os.chdir("/")
    note("predict", model.predict(random.rand(1, 32, 32, 3), verbose=0))
    note("on a batch", model.predict_on_batch([noise(1, 32, 32, 3)]))
    note("an axis too many", model(noise(1, 32, 32, 3, 1)))
    note("call", model(tf.constant(noise(1, 32, 32, 3)), training=False))
    note("traced", tf.function(lambda x: model(x) + 1)(noise(1, 32, 32, 3)))
    note("wrapped", tf.function(model)(noise(1, 32, 32, 3)))
    note("facts", [isinstance(model, tf.keras.Model), model.input_shape[1:]])
    open_batch = tf.function(model, input_signature=[tf.TensorSpec([None, 32, 32, 3])])
    note("another batch in a graph", open_batch(noise(3, 32, 32, 3)))
    note("another batch", model.predict(noise(2, 32, 32, 3), verbose=0))
    with tf.GradientTape() as tape:
        image = tf.Variable(noise(1, 32, 32, 3))
        scores = model(tf.convert_to_tensor(image))
    note("gradient", tape.gradient(scores, image)[0, 0, 0])
    note("looked into", [len(model.layers), model.predict_on_batch(noise(1, 32, 32, 3))])
    model.layers[-1].set_weights([each + 1 for each in model.layers[-1].get_weights()])
    note("changed", model.predict_on_batch(noise(1, 32, 32, 3)))
    os.chdir(MODELS)


def two_inputs_and_outputs():
    model = tf.keras.models.load_model("rnn.h5", compile=False)
    note("lists", model.predict([noise(1, 5, 3), noise(1, 2)], verbose=0))
    note("by name", model.predict_on_batch({"extra": noise(1, 2), "steps": noise(1, 5, 3)}))


def saved_model():
    loaded = tf.saved_model.load("cnn")
    infer = loaded.signatures["serving_default"]
    [name] = infer.structured_input_signature[1]
    note("signature", infer(**{name: tf.constant(noise(1, 32, 32, 3))}))
    note("by position", infer(tf.constant(noise(1, 32, 32, 3))))
    call = loaded.serve if hasattr(tf.keras, "ops") else loaded
    note("its own call", call(tf.constant(noise(1, 32, 32, 3))))
    note("outputs", [len(infer.structured_outputs), "serving_default" in loaded.signatures])


def sessions():
    with v1.Session(graph=tf.Graph()) as session:
        signature = v1.saved_model.load(session, ["serve"], "tf1").signature_def["serving_default"]
        feed = {signature.inputs["features"].name: noise(1, 3)}
        note("session", session.run({"y": signature.outputs["y"].name}, feed))
    with tf.Graph().as_default() as graph, open("frozen.pb", "rb") as file:
        tf.import_graph_def(v1.GraphDef.FromString(file.read()))
        image = graph.get_tensor_by_name("import/image:0")
        with v1.Session() as session:
            note("frozen", session.run(["import/Identity:0"], {image: noise(1, 16, 16, 3)}))
            note("inner tensor", session.run("import/Mean:0", {image: noise(1, 16, 16, 3)}))


def tflite():
    interpreter = tf.lite.Interpreter("model.tflite")
    interpreter.allocate_tensors()
    [image], [output] = interpreter.get_input_details(), interpreter.get_output_details()
    interpreter.set_tensor(image["index"], noise(1, 16, 16, 3))
    interpreter.invoke()
    note("tflite", interpreter.get_tensor(output["index"]))


os.chdir(MODELS)
for use in (keras_file, two_inputs_and_outputs, saved_model, sessions, tflite):
    use()
with open(RESULT, "w") as result:
    json.dump(got, result)
