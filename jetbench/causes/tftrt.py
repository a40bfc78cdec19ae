"""TF-TRT, which hands parts of a TensorFlow graph to TensorRT."""

from jetbench.causes.cause import Cause

CAUSES = (
    Cause(
        "tftrt-runtime-build",
        "warning",
        "TF-TRT builds its engines while the model runs",
        "A converted model with no saved engines builds them at the first call, in every process "
        "and for every new shape. On a Jetson that takes minutes.",
        "Build on the board, with the real shapes, before saving:\n"
        "    converter.convert()\n"
        "    converter.build(input_fn=lambda: [(example,)])\n"
        "    converter.save(path)\n"
        "Load the result in a new process to check that the pause is gone.",
        "Building on a desktop. Expecting the second run to be cached.",
        ("first-inference-warmup",),
    ),
    Cause(
        "tftrt-not-built",
        "error",
        "This TensorFlow was built without TF-TRT",
        "Converting or running a TF-TRT model needs a build with TensorRT support, which "
        "TensorFlow dropped in 2.18.",
        "Use a build with TensorRT, 2.17 or older, such as NVIDIA's wheel. Or export the original "
        "model to ONNX and run it with TensorRT itself.",
        "'pip install tensorrt'. Upgrading TensorFlow.",
        ("tftrt-no-engines",),
    ),
    Cause(
        "tftrt-no-engines",
        "warning",
        "TF-TRT converted little or none of the graph",
        "Only the parts that become TRTEngineOp nodes run in TensorRT. With none, or only small "
        "fragments, the model is no faster.",
        "Convert on the board, with a TensorFlow that has TensorRT support, and leave unsupported "
        "post-processing out of the converted graph.",
        "Trying FP16 or INT8 while there are no engines.",
    ),
    Cause(
        "tftrt-engine-not-portable",
        "error",
        "A TensorRT engine was built for another system",
        "An engine loads only with the TensorRT version, and the kind of GPU, that built it.",
        "Build the engines on the board that will run them, and again after each JetPack upgrade.",
        "Building on a similar desktop GPU.",
        ("tftrt-native-fallback", "tftrt-runtime-build"),
    ),
    Cause(
        "tftrt-native-fallback",
        "warning",
        "A TensorRT engine failed, so plain TensorFlow ran",
        "When an engine cannot be built or run, TF-TRT runs the original ops. The results are "
        "right, but TensorRT's speed is lost.",
        "Mend what the TensorRT error just before it names: usually memory, cuDNN or an input "
        "shape.",
        "Reporting the timing as TensorRT's.",
    ),
)
