"""What looks alarming and needs nothing."""

from jetbench.causes.cause import Cause

CAUSES = (
    Cause(
        "noise-numa",
        "harmless",
        "Messages about NUMA are harmless",
        "TensorFlow asks which memory node the GPU is on. A Jetson has only one, and TensorFlow "
        "rightly assumes so.",
        "Nothing to do.",
        "Rebuilding the kernel. Writing to numa_node.",
    ),
    Cause(
        "noise-factory-registered",
        "harmless",
        "'Unable to register factory' is harmless",
        "Some builds register cuDNN, cuFFT and cuBLAS twice and log the second try as an error. It "
        "says nothing about whether the GPU works.",
        "Nothing to do. 'Created device' and 'Loaded cuDNN version' show that the GPU is in use.",
        "Concluding that cuDNN is off. Downgrading TensorFlow.",
    ),
    Cause(
        "noise-dataset-on-cpu",
        "harmless",
        "Dataset ops belong on the CPU",
        "The input pipeline always runs on the CPU, including the one that Keras builds inside "
        "predict() and fit(). What matters is where convolutions and matrix products run.",
        "Nothing to do about the placement. If the same lines recur for every frame or step, see\n"
        "    jetbench explain predict-in-loop",
        "Forcing the device. Reinstalling TensorFlow.",
    ),
    Cause(
        "noise-no-tensorrt",
        "harmless",
        "A missing TensorRT matters only to TF-TRT",
        "TensorFlow looks for TensorRT when it starts. Ordinary models use the GPU without it.",
        "Nothing to do, unless you convert or run TF-TRT models.",
        "Taking it for a missing CUDA library.",
    ),
    Cause(
        "noise-misc",
        "harmless",
        "These lines look alarming but are harmless",
        "Healthy systems print them too: notes on bogomips, eligible GPUs, spilled registers, "
        "MLIR, absl logging, memory growth or an old ptxas, and a PMIC temperature that never "
        "changes.",
        "Nothing to do.",
        "Upgrading CUDA on a Nano. Reading PMIC@100C as overheating.",
    ),
    Cause(
        "gpu-load-misread",
        "harmless",
        "The GPU can be at work while a load meter shows it idle",
        "Meters average over long periods, or watch the wrong engine, and so miss short kernels.",
        "Measure the load during the calls alone:\n    jetbench infer MODEL",
        "Trusting nvidia-smi on an Orin, or the default graph of Windows Task Manager.",
    ),
)
