"""Writes a detector with the Object Detection API's own exporters, under TensorFlow 2.5.

python -m benchmarks.support.export_detector NAME FOLDER

The SSD of TensorFlow 2 learns the scenes of shapes.py. The others keep random weights.
"""

import os
import sys
import tempfile
from typing import Any
from unittest import mock

import numpy as np
import tensorflow as tf

from benchmarks.support.detector_configs import CONFIGS
from benchmarks.support.shapes import scene

_TRAINING_STEPS, _TRAINING_SIDE, _BATCH = 250, 128, 8
_DOWNLOADER = "tensorflow.python.keras.utils.data_utils"
_IMPORTED_BUT_UNUSED = (
    "tensorflow_io", "matplotlib", "matplotlib.pyplot", "pycocotools", "lvis", "tensorflow_addons",
    "tensorflow_hub", "tensorflow_model_optimization",
    "object_detection.matchers.bipartite_matcher",
)  # fmt: skip


def pipeline(text: str) -> Any:
    from google.protobuf import text_format
    from object_detection.protos import pipeline_pb2

    return text_format.Parse(f"model {{ {text} }}", pipeline_pb2.TrainEvalPipelineConfig())


def scenes(random: Any, side: int, count: int) -> Any:
    pixels, boxes, classes = zip(*(scene(random, side, side, side) for _ in range(count)))
    return np.float32(pixels), np.stack(boxes), np.stack(classes)


def trained(config: Any, random: Any) -> Any:
    """At a small size, which the weights do not depend on."""
    from object_detection.builders import model_builder

    small = type(config.model).FromString(config.model.SerializeToString())
    resizer = small.ssd.image_resizer.fixed_shape_resizer
    resizer.height = resizer.width = _TRAINING_SIDE
    model, optimizer = model_builder.build(small, is_training=True), tf.optimizers.Adam(2e-3)

    @tf.function
    def step(pixels: Any, boxes: Any, classes: Any) -> None:
        labels = tf.one_hot(classes, small.ssd.num_classes)
        model.provide_groundtruth(tf.unstack(boxes), tf.unstack(labels))
        with tf.GradientTape() as tape:
            images, shapes = model.preprocess(pixels)
            loss = sum(model.loss(model.predict(images, shapes), shapes).values())
        weights = model.trainable_variables
        optimizer.apply_gradients(zip(tape.gradient(loss, weights), weights))

    for _ in range(_TRAINING_STEPS):
        step(*scenes(random, _TRAINING_SIDE, _BATCH))
    return model


def save_checkpoint(name: str, config: Any, folder: str) -> None:
    """With settled batch statistics, without which the outputs would ignore the input."""
    from object_detection.builders import model_builder

    random = np.random.RandomState(0)
    tf.random.set_seed(0)
    tf.keras.backend.set_learning_phase(True)
    model = model_builder.build(config.model, is_training=False)
    if name == "ssd":
        learnt = tf.train.Checkpoint(model=trained(config, random)).save(f"{folder}/learnt/ckpt")
        tf.train.Checkpoint(model=model).restore(learnt).expect_partial()
    images, shapes = model.preprocess(tf.constant(scenes(random, 320, _BATCH)[0]))
    model.predict(images, shapes)  # Builds the layers.
    [batch_norm] = tf.keras.layers.BatchNormalization.__bases__  # Of TensorFlow 1's too.
    normalise = batch_norm.call

    def settling(layer: Any, features: Any, training: Any = None) -> Any:
        mean, variance = tf.nn.moments(features, [0, 1, 2])
        layer.moving_mean.assign(mean)
        layer.moving_variance.assign(variance)
        return normalise(layer, features, training=False)

    with mock.patch.object(batch_norm, "call", settling):
        model.predict(images, shapes)
    tf.train.CheckpointManager(tf.train.Checkpoint(model=model), folder, 1).save()
    tf.keras.backend.set_learning_phase(False)


def export_2(name: str, config: Any, folder: str, scratch: str) -> None:
    from object_detection import exporter_lib_v2

    save_checkpoint(name, config, scratch)
    kind = "encoded_image_string_tensor" if name.endswith("encoded") else "image_tensor"
    exporter_lib_v2.export_inference_graph(kind, config, scratch, folder)


def export_1(config: Any, folder: str, scratch: str) -> None:
    from tf_slim.nets import inception_v2

    # The API looks for its backbones in a package that PyPI does not have.
    sys.modules["nets"] = sys.modules["nets.mobilenet"] = mock.MagicMock(inception_v2=inception_v2)
    sys.modules["nets.nasnet"] = mock.MagicMock()
    from object_detection import exporter
    from object_detection.builders import model_builder

    v1 = tf.compat.v1
    with v1.Session(graph=tf.Graph()) as session:
        v1.set_random_seed(0)
        model = model_builder.build(config.model, is_training=False)
        pixels = tf.constant(scenes(np.random.RandomState(0), 320, 1)[0])
        model.predict(*model.preprocess(pixels))
        v1.train.get_or_create_global_step()
        session.run(v1.global_variables_initializer())
        for op in session.graph.get_operations():
            if op.type.startswith("FusedBatchNorm"):
                features = session.run(op.inputs[0])
                moments = features.mean((0, 1, 2)), features.var((0, 1, 2))
                for read, moment in zip(op.inputs[3:], moments):
                    variable = read.op.inputs[0].name
                    next(v for v in v1.global_variables() if v.name == variable).load(moment)
        checkpoint = v1.train.Saver().save(session, os.path.join(scratch, "model.ckpt"))
    exporter.profile_inference_graph = lambda _: None  # It needs tf.contrib.
    exporter.export_inference_graph("image_tensor", config, checkpoint, folder)


def export(name: str, folder: str) -> None:
    sys.modules.update({module: mock.MagicMock() for module in _IMPORTED_BUT_UNUSED})
    # CenterNet's backbone would download weights.
    tf.keras.Model.load_weights = sys.modules[_DOWNLOADER].get_file = lambda *_, **__: None
    with tempfile.TemporaryDirectory() as scratch:
        if name.startswith("tf1"):
            tf.compat.v1.disable_v2_behavior()
            export_1(pipeline(CONFIGS[name]), folder, scratch)
        else:
            export_2(name, pipeline(CONFIGS[name]), folder, scratch)


if __name__ == "__main__":
    export(*sys.argv[1:])
