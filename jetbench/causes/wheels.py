"""Getting a TensorFlow that suits the board."""

from jetbench.causes.cause import Cause

CAUSES = (
    Cause(
        "cpu-only-wheel",
        "error",
        "This TensorFlow was built without CUDA",
        "The aarch64 TensorFlow on PyPI has no GPU support. It installs and runs without a "
        "warning, on the CPU alone. Jetsons need NVIDIA's build.",
        "Remove it, then install NVIDIA's wheel for this JetPack by its exact '+nv' version. The "
        "doctor prints that command:\n"
        "    python3 -m pip uninstall tensorflow tensorflow-cpu-aws\n"
        "    jetbench doctor",
        "'pip install tensorflow[and-cuda]', which is still a CPU build on aarch64. Reinstalling "
        "CUDA.",
        ("tftrt-not-built", "op-without-gpu-kernel", "gpu-not-working"),
    ),
    Cause(
        "wheel-jetpack-mismatch",
        "error",
        "TensorFlow was built for another JetPack",
        "Each NVIDIA wheel needs the CUDA and cuDNN of one JetPack release. With others it fails "
        "to import or falls back to the CPU.",
        "Install the wheel from NVIDIA's index for this JetPack. The doctor prints the command:\n"
        "    jetbench doctor",
        "Editing LD_LIBRARY_PATH, linking one library version to another's name, or installing "
        "desktop CUDA.",
        (
            "cuda-libs-missing",
            "cudnn-version-mismatch",
            "ptx-jit",
            "import-failed",
            "gpu-not-working",
        ),
    ),
    Cause(
        "wheel-python-mismatch",
        "error",
        "No wheel fits this Python and platform",
        "A wheel is made for one Python version and one architecture. NVIDIA's are for aarch64 and "
        "JetPack's own Python: 3.6 on JetPack 4, 3.8 on 5, 3.10 on 6 and 3.12 on 7.",
        "Use JetPack's Python with a current pip, and compare the wheel's name with the tags that "
        "it accepts:\n"
        "    /usr/bin/python3 -m pip install --upgrade pip\n"
        "    /usr/bin/python3 -m pip debug --verbose\n"
        "On Python 3.6, also ask for 'protobuf<3.20'.",
        "Installing a newer Python, for which only CPU builds exist. Renaming the wheel.",
        ("cpu-only-wheel",),
    ),
    Cause(
        "ptx-jit",
        "error",
        "TensorFlow has no machine code for this GPU",
        "The wheel was not built for this GPU's compute capability. The driver compiles its "
        "kernels from PTX, which takes minutes and repeats if the cache is too small. Without "
        "usable PTX, they cannot run at all.",
        "Install a wheel built for this GPU; on a Jetson, NVIDIA's for this JetPack. Meanwhile "
        "enlarge the cache, and keep ~/.nv on a volume if this is a container:\n"
        "    unset CUDA_CACHE_DISABLE\n"
        "    export CUDA_CACHE_MAXSIZE=2147483648",
        "Trusting that it happens only once. Reading 'not built with CUDA kernel binaries' as a "
        "CPU-only build.",
        ("first-inference-warmup", "gpu-not-working"),
    ),
    Cause(
        "h5py-build-failure",
        "error",
        "h5py failed to compile",
        "pip found no h5py wheel for this Python and fell back to the source, which needs HDF5's "
        "headers, Cython and numpy.",
        "Install those first, and build against them (on Python 3.6, ask for 'h5py==2.10.0' and "
        "'numpy==1.19.4'):\n"
        "    sudo apt-get install libhdf5-dev pkg-config python3-dev\n"
        "    python3 -m pip install 'Cython<3' pkgconfig wheel 'numpy<2'\n"
        "    H5PY_SETUP_REQUIRES=0 python3 -m pip install --no-build-isolation h5py",
        "Trying again with the newest h5py.",
    ),
)
