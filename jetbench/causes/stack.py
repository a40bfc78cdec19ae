"""Faults of the Python environment that the doctor finds by trying it."""

from jetbench.causes.cause import Cause

CAUSES = (
    Cause(
        "tensorflow-missing",
        "warning",
        "TensorFlow is not installed for this Python",
        "Each interpreter and virtual environment has its own packages, and sudo changes which "
        "ones are seen.",
        "Name the interpreter that has TensorFlow with --python, or install it. On a Jetson that "
        "takes NVIDIA's wheel, for which the doctor prints the command:\n"
        "    jetbench doctor",
        "A plain 'pip install tensorflow' on a Jetson, which gives a build without CUDA.",
    ),
    Cause(
        "import-failed",
        "error",
        "TensorFlow cannot be imported",
        "Importing TensorFlow, or a package that it needs, raised an error, crashed or hung.",
        "Mend the other findings first, as they may be the cause. To see where the import stops:\n"
        "    python3 -X faulthandler -c 'import tensorflow'",
        "Upgrading every package, which on a Jetson replaces NVIDIA's TensorFlow.",
        is_symptom=True,
    ),
    Cause(
        "gpu-not-working",
        "error",
        "TensorFlow cannot run a convolution on the GPU",
        "TensorFlow lists no GPU, or its first convolution there fails or gives a wrong result. "
        "With no GPU listed, every model runs on the CPU without an error.",
        "Mend the other findings first, as they may be the cause. To have TensorFlow name each "
        "library that it tries:\n"
        "    TF_CPP_MAX_VLOG_LEVEL=1 python3 -c "
        "'from tensorflow.python.client import device_lib as d; d.list_local_devices()'",
        "Taking a listed GPU as proof: cuDNN is not used until the first convolution.",
        is_symptom=True,
    ),
    Cause(
        "gpu-hidden",
        "error",
        "CUDA_VISIBLE_DEVICES hides the GPU",
        "CUDA shows only the devices that this variable lists, up to its first invalid entry. A "
        "Jetson's one GPU is number 0, so an empty value, -1 and 1 all leave the CPU alone.",
        "Remove the variable, also from any Dockerfile, service unit or shell profile:\n"
        "    unset CUDA_VISIBLE_DEVICES",
        "Reinstalling CUDA or the driver.",
        ("gpu-not-working",),
    ),
    Cause(
        "slow-environment",
        "warning",
        "Environment variables slow TensorFlow down or hide its messages",
        "Switches for debugging or repeatable results, such as CUDA_LAUNCH_BLOCKING and "
        "TF_DETERMINISTIC_OPS, cost time in every program that inherits them.",
        "Unset those that you do not need. The doctor lists them:\n    jetbench doctor",
    ),
    Cause(
        "requirement-unmet",
        "warning",
        "A package is not the version that TensorFlow asks for",
        "A later install replaced or removed numpy or h5py. A version below TensorFlow's range "
        "can break its import; one above it is untested.",
        "Install a version in the range that this names:\n    python3 -m pip check",
        "Reinstalling TensorFlow from PyPI on a Jetson, which loses the GPU.",
        ("import-failed",),
    ),
    Cause(
        "tensorrt-version-mismatch",
        "warning",
        "TensorRT is not the version that TensorFlow was built for",
        "TF-TRT loads the TensorRT major release that it was built with, and no older minor one. "
        "Models that were not converted with TF-TRT do not need it.",
        "On a Jetson, install NVIDIA's wheel for this JetPack. Elsewhere, install the TensorRT "
        "that TensorFlow names. The doctor prints both versions:\n"
        "    jetbench doctor",
        "Linking one version of libnvinfer to another's name.",
        ("tftrt-native-fallback",),
    ),
)
