"""What a log can show without naming the reason behind it."""

from jetbench.causes.cause import Cause

CAUSES = (
    Cause(
        "no-gpu-found",
        "warning",
        "CUDA found no GPU, so TensorFlow runs on the CPU",
        "The driver is missing, too old or sees no device, or CUDA_VISIBLE_DEVICES hides the GPU. "
        "On a machine without an NVIDIA GPU this is normal.",
        "If there should be a GPU, check that it is not hidden, and ask the doctor:\n"
        "    unset CUDA_VISIBLE_DEVICES\n"
        "    jetbench doctor\n"
        "A container needs '--runtime nvidia' on a Jetson, and '--gpus all' elsewhere.",
        "Installing a desktop driver on a Jetson.",
        ("cuda-libs-missing",),
    ),
    Cause(
        "host-oom",
        "error",
        "An allocation on the CPU's side failed",
        "The program asked for more RAM than the system would give. On a Jetson, whatever the "
        "GPU holds is taken from the same RAM.",
        "Use a smaller batch or shuffle buffer, and stop TensorFlow from reserving its whole "
        "pool:\n"
        "    export TF_FORCE_GPU_ALLOW_GROWTH=true",
        "Tuning the GPU's pool upwards, which leaves the CPU even less.",
    ),
    Cause(
        "lambda-other-python",
        "error",
        "A Lambda layer was saved by another Python version",
        "Keras stores a Lambda layer's function as bytecode, which only the Python version that "
        "wrote it can read.",
        "Build the model in code on the board and load only its weights:\n"
        "    model.load_weights(path)\n"
        "Or export a SavedModel where it was trained, and call its signature.",
        "Copying the file again: it is not damaged.",
    ),
    Cause(
        "unexplained-stall",
        "info",
        "A long wait has no cause in this log",
        "The commonest reason for a slow load on a Jetson, protobuf running in pure Python, "
        "leaves no line in any log.",
        "Run the doctor on the machine that wrote the log, then time the load phase by phase:\n"
        "    jetbench doctor\n"
        "    jetbench load-time MODEL",
        "Blaming the last line before the wait, which is often a harmless one about NUMA.",
    ),
)
