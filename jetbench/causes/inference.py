"""How a model is built and called."""

from jetbench.causes.cause import Cause

CAUSES = (
    Cause(
        "predict-in-loop",
        "error",
        "Keras predict() costs more than the model on small inputs",
        "predict() and fit() build a tf.data pipeline on every call. For one frame, that can take "
        "far longer than the model, while the GPU waits.",
        "Wrap the model once, and call that for each frame:\n"
        "    infer = tf.function(lambda x: model(x, training=False))\n"
        "    result = infer(frame)\n"
        "In place of a one-step fit(), use train_on_batch().",
        "tf.device('/GPU:0'). clear_session() on each call. A bare model(x), which can be slow "
        "too.",
        ("noise-dataset-on-cpu",),
    ),
    Cause(
        "first-inference-warmup",
        "info",
        "The first call is much slower than the rest",
        "The first call loads CUDA and cuDNN, optimises the graph and picks convolution "
        "algorithms.",
        "Call the model once at start-up with an input of the real shape, and keep the process "
        "alive.",
        "Judging the GPU by a script that makes one call. Swap or higher clocks.",
    ),
    Cause(
        "retracing",
        "warning",
        "A function is traced again and again",
        "tf.function builds a new graph for each new shape or Python value, and whenever the "
        "function or model is created anew. Each trace costs far more than a call.",
        "Create the model and the function once, outside the loop. Pass tensors, and fix the "
        "signature:\n"
        "    spec = tf.TensorSpec(model.input_shape, tf.float32)\n"
        "    infer = tf.function(lambda x: model(x, training=False), input_signature=[spec])",
        "Silencing the warning. Relaxing shapes when the model is being reloaded.",
    ),
    Cause(
        "op-without-gpu-kernel",
        "warning",
        "An op has no GPU kernel for its data type",
        "Some ops, such as MatMul on int32 and those on strings, exist for the CPU only. "
        "TensorFlow moves them there silently, or fails if the device was forced.",
        "Cast integer operands to float32, which is exact while all values stay below 2**24:\n"
        "    product = tf.matmul(tf.cast(a, tf.float32), tf.cast(b, tf.float32))\n"
        "Keep string and decoding ops at the edge of the graph, and do not force them onto the "
        "GPU:\n"
        "    tf.config.set_soft_device_placement(True)",
        "Reinstalling CUDA. Forcing the device.",
    ),
    Cause(
        "nms-postprocessing",
        "warning",
        "Detection post-processing can outweigh the network",
        "Exported detectors often run non-maximum suppression once for each class, as thousands of "
        "small ops. One CPU core is then busy while the GPU waits.",
        "Export with a higher score threshold, so that fewer boxes reach it. In a TensorFlow 1 "
        "graph, keep the network on the GPU and place the post-processing on the CPU.",
        "Forcing the suppression onto the GPU, where it can be slower.",
    ),
    Cause(
        "cudnn-autotune-shapes",
        "warning",
        "Each new input shape makes cuDNN tune again",
        "cuDNN times its algorithms for every convolution shape that it has not yet seen.",
        "Pad inputs to a few fixed shapes and warm each up. If that is impossible, measure with\n"
        "    export TF_CUDNN_USE_AUTOTUNE=0",
        "Turning tuning off for fixed shapes, where it pays for itself.",
    ),
    Cause(
        "rnn-not-cudnn",
        "warning",
        "An LSTM or GRU cannot use cuDNN's fused kernel",
        "The fused kernel needs the default activations, a bias, no recurrent dropout and no "
        "unrolling. Any other layer runs step by step.",
        "For inference, build the layer with recurrent_dropout=0 and unroll=False, and load the "
        "same weights. Changing an activation means training again.",
        "Reinstalling cuDNN.",
    ),
    Cause(
        "float64-compute",
        "warning",
        "The model computes in float64",
        "A Jetson's GPU runs float64 at a small fraction of its float32 rate. numpy's default type "
        "often brings it in unnoticed.",
        "Build the model in float32, and cast its inputs:\n    x = x.astype('float32')",
        "Assuming that float64 ops fall back to the CPU: most run on the GPU, slowly.",
    ),
    Cause(
        "tflite-cpu-only",
        "info",
        "TensorFlow Lite does not use CUDA",
        "On a Jetson, a .tflite model runs on the CPU and the GPU stays idle.",
        "For the GPU, run the SavedModel or use TensorRT. To stay on the CPU, use every core:\n"
        "    interpreter = tf.lite.Interpreter(path, num_threads=os.cpu_count())",
        "Converting to TensorFlow Lite to make a Jetson faster.",
    ),
)
