"""What only a measurement shows."""

from jetbench.causes.cause import Cause

CAUSES = (
    Cause(
        "input-shape-guessed",
        "warning",
        "An input size was guessed",
        "The model leaves a size open, and its speed depends on that size.",
        "Give the real shape, or real inputs:\n"
        "    jetbench infer MODEL --shape 1,480,640,3\n"
        "    jetbench infer MODEL --input frames/",
    ),
    Cause(
        "model-not-evicted",
        "warning",
        "The load was not cold",
        "The kernel keeps a file in memory if it is on a RAM disk, or while a process maps it.",
        "Copy the model to the storage that it will be loaded from, and close what has it open.",
    ),
    Cause(
        "worker-crashed",
        "error",
        "The process that ran the model crashed",
        "Native code ended the process, so Python raised no exception.",
        "Check that TensorFlow suits this board, then read the whole output:\n"
        "    jetbench doctor\n"
        "    jetbench load-time MODEL --runs 1 --verbose",
        is_symptom=True,
    ),
    Cause(
        "worker-timeout",
        "error",
        "The process that ran the model did not end in time",
        "It hung, or it was compiling GPU code or swapping, which can take many minutes.",
        "Look for a cause of very slow starts, then allow more time:\n"
        "    jetbench doctor\n"
        "    jetbench load-time MODEL --runs 1 --verbose --timeout 3600",
        is_symptom=True,
    ),
    Cause(
        "op-not-registered",
        "error",
        "The model uses an op that this TensorFlow lacks",
        "The op comes from an add-on such as tensorflow_text, or from a newer TensorFlow.",
        "If an add-on or your own code registers it, import that first:\n"
        "    jetbench inspect MODEL --import tensorflow_text\n"
        "Otherwise export the model again with this version of TensorFlow.",
        "Upgrading TensorFlow from PyPI on a Jetson, which loses the GPU.",
    ),
    Cause(
        "op-pinned-to-cpu",
        "warning",
        "The model places heavy ops on the CPU",
        "It was built inside tf.device('/CPU:0'), and saving kept that.",
        "Build and export the model outside any tf.device block.",
        "Calling it inside tf.device('/GPU:0'), which does not override the saved placement.",
    ),
    Cause(
        "latency-drift",
        "warning",
        "Calls grew slower during the run",
        "A short benchmark would have promised more than the board sustains. Heat is the usual "
        "reason; growing memory is the other.",
        "Look at the temperature, the clocks and the memory in the same report.",
        "Trusting a run of a few seconds.",
    ),
    Cause(
        "memory-growth",
        "warning",
        "Memory keeps growing while the model runs",
        "Something is kept after each call, so a long-lived process will run out of memory.",
        "Look for state in the model that grows, such as a table or a Python list in a "
        "tf.py_function.",
        "Adding swap, which only delays the end.",
        ("latency-drift",),
    ),
    Cause(
        "frames-dropped",
        "warning",
        "The model does not keep up with the frame rate",
        "Calls took longer than the time between frames, so some frames were never seen.",
        "Mend the other findings first; then lower the frame rate or the input size.",
    ),
)
