"""Reaching the GPU: driver, containers, CUDA and cuDNN."""

from jetbench.causes.cause import Cause

CAUSES = (
    Cause(
        "docker-no-nvidia-runtime",
        "error",
        "The GPU's driver or device files are out of reach",
        "A container gets the Jetson's driver libraries and device files only from NVIDIA's "
        "container runtime. Without it, TensorFlow finds no GPU and uses the CPU.",
        "In a container, start it with that runtime, from an image for the host's L4T release:\n"
        "    docker run --runtime nvidia -e NVIDIA_VISIBLE_DEVICES=all IMAGE\n"
        'For builds and Compose, put "default-runtime": "nvidia" in /etc/docker/daemon.json and '
        "restart Docker.",
        "Installing a driver inside the container.",
        ("cuda-libs-missing", "gpu-not-working"),
    ),
    Cause(
        "gpu-device-permission",
        "error",
        "This user may not open the GPU's device files",
        "/dev/nvmap and the GPU's nodes belong to a group, usually 'video', that the process is "
        "not in. Service accounts and container users often lack it.",
        "Join the group that owns them, then log in again:\n"
        '    sudo usermod -aG video "$(id -un)"\n'
        "For a container, add '--group-add video' to 'docker run'.",
        "Running with sudo, which changes the Python environment. chmod 777.",
        ("docker-no-nvidia-runtime", "gpu-not-working"),
    ),
    Cause(
        "cuda-libs-missing",
        "error",
        "A CUDA library cannot be loaded",
        "TensorFlow needs each CUDA and cuDNN library in the version that it was built for. If one "
        "is missing, it skips the GPU and runs on the CPU.",
        "See which versions the loader knows:\n"
        "    ldconfig -p | grep -E 'libcu(dart|blas|dnn|fft|solver|sparse)'\n"
        "If it has other versions, install the TensorFlow built for those. If it has none, on a "
        "Jetson:\n"
        "    sudo apt-get install nvidia-jetpack\n"
        "In a container, check that it runs with '--runtime nvidia'.",
        "Obeying 'Ignore above cudart dlerror' on a Jetson. Adding the folder to PATH. Silencing "
        "the log.",
        ("cudnn-init-failed", "op-without-gpu-kernel", "import-failed", "gpu-not-working"),
    ),
    Cause(
        "cudnn-version-mismatch",
        "error",
        "cuDNN is not the version that TensorFlow needs",
        "cuDNN must have the major version that TensorFlow was built with, and at least its minor "
        "version. The GPU is still listed; the first convolution fails.",
        "On a Jetson, install the wheel for this JetPack; the doctor prints the command:\n"
        "    jetbench doctor\n"
        "Elsewhere, upgrade cuDNN or remove an older copy that is found first.",
        "Believing the 'DNN library is not found' that follows. Turning on memory growth.",
        ("cudnn-init-failed", "gpu-not-working"),
    ),
    Cause(
        "cudnn-init-failed",
        "error",
        "cuDNN could not start",
        "cuDNN failed to create its handle. It needs GPU memory outside TensorFlow's pool, so a "
        "full GPU is the first thing to rule out.",
        "Close other programs that use the GPU, and leave cuDNN some room:\n"
        "    export TF_FORCE_GPU_ALLOW_GROWTH=true",
        "Reinstalling cuDNN before trying that.",
        ("tftrt-native-fallback", "gpu-not-working"),
    ),
    Cause(
        "launch-too-many-resources",
        "error",
        "A kernel needs more than this GPU gives one block",
        "The kernel's threads need more registers than the GPU allows a block. On Nano, TX1 and "
        "TX2 it is seen with ResizeBilinear, Where and transposes.",
        "No cure is confirmed. Keep the op off the GPU: resize before calling the model, or build "
        "that step on the CPU:\n"
        "    with tf.device('/CPU:0'):\n"
        "        images = tf.image.resize(images, size)",
        "Treating it as lack of memory: swap, memory growth and smaller images do not help.",
        ("cudnn-init-failed",),
    ),
    Cause(
        "launch-timeout",
        "error",
        "The GPU's watchdog stopped a long kernel",
        "One kernel ran past the driver's time limit. Every later CUDA call in the process fails.",
        "Give each call less work, with a smaller batch or input, and use the fastest power mode.",
        "Chasing the cuDNN errors that come after it.",
        ("cudnn-init-failed",),
    ),
    Cause(
        "fork-after-cuda-init",
        "error",
        "CUDA is not initialised, as happens in a forked process",
        "A child forked after its parent has used CUDA cannot use CUDA. On Linux, multiprocessing "
        "forks by default up to Python 3.13.",
        "Start children afresh, and load the model inside each:\n"
        "    multiprocessing.set_start_method('spawn')",
        "Reinstalling the driver.",
        ("cudnn-init-failed",),
    ),
    Cause(
        "libdevice-missing",
        "warning",
        "XLA cannot find CUDA's libdevice",
        "Ops that are compiled at run time need nvvm/libdevice/libdevice.10.bc, which comes with "
        "CUDA's compiler. They fail without it.",
        "Install CUDA's compiler package, and name the folder that holds 'nvvm':\n"
        "    export XLA_FLAGS=--xla_gpu_cuda_data_dir=/usr/local/cuda",
        "Setting CUDA_DIR, as the message seems to ask.",
    ),
    Cause(
        "ptxas-missing",
        "info",
        "TensorFlow cannot run ptxas",
        "ptxas is CUDA's assembler. Without it TensorFlow usually lets the driver compile instead, "
        "and only XLA may fail.",
        'Put CUDA\'s tools on the path:\n    export PATH="/usr/local/cuda/bin:$PATH"',
        "Reinstalling the driver.",
    ),
)
