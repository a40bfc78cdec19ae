"""Reading a saved model."""

from jetbench.causes.cause import Cause

CAUSES = (
    Cause(
        "model-newer-than-runtime",
        "error",
        "The model was saved by a newer TensorFlow or Keras",
        "The file uses ops, attributes or layer arguments that the installed version does not "
        "know.",
        "Save the model again with the board's version. Or build the model in code on the board "
        "and load only its weights:\n"
        "    model.load_weights(path)",
        "Upgrading TensorFlow from PyPI on a Jetson, which loses the GPU. Passing 'Functional' in "
        "custom_objects.",
        ("custom-layer-missing",),
    ),
    Cause(
        "keras3-legacy-model",
        "error",
        "Keras 3 cannot read this older model",
        "TensorFlow 2.16 and later use Keras 3, which does not load SavedModel folders and rejects "
        "some Keras 2 files. It can also break tf.saved_model.load, with an error on 'add_slot'.",
        "For a SavedModel, call its signature:\n"
        "    loaded = tf.saved_model.load(path)\n"
        "    infer = loaded.signatures['serving_default']\n"
        "Otherwise use Keras 2, in TensorFlow's version. --no-deps keeps NVIDIA's wheel in place:\n"
        "    python3 -m pip install --no-deps 'tf_keras==2.16.*'\n"
        "    export TF_USE_LEGACY_KERAS=1",
        "Renaming the file to .keras. Counting on TFSMLayer, which can fail on 'add_slot' too.",
        ("custom-layer-missing",),
    ),
    Cause(
        "custom-layer-missing",
        "error",
        "The model uses a class that Keras does not know",
        "A Keras file names its layers but does not hold their code.",
        "Import the class and hand it to the loader:\n"
        "    model = tf.keras.models.load_model(path, custom_objects={'MyLayer': MyLayer})\n"
        "A SavedModel's signature needs no such code.",
        "compile=False, which skips losses and metrics but not layers.",
    ),
    Cause(
        "load-compile-true",
        "warning",
        "Loading restores training state that inference never uses",
        "By default Keras rebuilds the optimizer, loss and metrics. That takes time, and fails if "
        "it does not know one of them.",
        "Skip them:\n    model = tf.keras.models.load_model(path, compile=False)",
        "Registering custom classes for a built-in name such as 'mse'.",
    ),
    Cause(
        "h5py3-decode",
        "error",
        "h5py 3 is too new for this Keras",
        "h5py 3 returns text where h5py 2 returned bytes. Older Keras still tries to decode it, so "
        "H5 models fail to load.",
        "Install h5py 2:\n    python3 -m pip install h5py==2.10.0",
        "Deleting '.decode' in site-packages. Training the model again.",
    ),
    Cause(
        "savedmodel-python-load",
        "info",
        "Rebuilding the SavedModel's functions slows its load",
        "A SavedModel from Keras holds several functions for each layer, and Python rebuilds them "
        "all, though inference needs one.",
        "Load it without Keras:\n"
        "    loaded = tf.saved_model.load(path)\n"
        "To save more, export only the serving signature, freeze the graph or use an H5 file.",
        "Rebuilding a protobuf that is already native. A faster disk.",
    ),
)
