"""What breaks or slows `import tensorflow`."""

from jetbench.causes.cause import Cause

CAUSES = (
    Cause(
        "static-tls",
        "error",
        "A library was loaded too late to get thread-local storage",
        "Some libraries, usually libgomp, need a slot in a small area that is fixed when the "
        "process starts. On aarch64, libraries imported earlier can use it all up.",
        "Preload the very file that the message names, where the process starts (shell, service "
        "unit, kernel.json or Dockerfile):\n"
        "    export LD_PRELOAD=/path/from/the/message/libgomp.so.1\n"
        "Or import the package that failed before TensorFlow.",
        "Freeing memory. Preloading the system's libgomp when the message names a wheel's own "
        "copy. Setting LD_PRELOAD from within Python.",
        ("import-failed",),
    ),
    Cause(
        "openblas-illegal-instruction",
        "error",
        "An illegal instruction, the mark of numpy 1.19.5 on aarch64",
        "The OpenBLAS inside numpy 1.19.5 executes an instruction that Jetson kernels reject while "
        "it detects the CPU, so any import of numpy kills Python.",
        "Name the CPU yourself:\n"
        "    export OPENBLAS_CORETYPE=ARMV8\n"
        "Or step back one release:\n"
        "    python3 -m pip install numpy==1.19.4",
        "Rebuilding TensorFlow. Advice about AVX, which applies to x86 only.",
        ("import-failed",),
    ),
    Cause(
        "numpy2-abi",
        "error",
        "numpy 2 is installed, but a package was built for numpy 1",
        "numpy 2 changed its binary interface. Extensions built for numpy 1, as in TensorFlow 2.16 "
        "and earlier, cannot load with it.",
        "Go back to numpy 1, and repeat this constraint in later installs:\n"
        "    python3 -m pip install 'numpy<2'",
        "Upgrading TensorFlow from PyPI on a Jetson, which loses the GPU.",
        ("numpy-alias-removed", "import-failed"),
    ),
    Cause(
        "numpy-alias-removed",
        "error",
        "numpy is too new for code that uses np.bool or np.object",
        "numpy 1.24 removed these aliases. Older TensorFlow releases and JetPack 5's TensorRT "
        "binding still use them.",
        "Install the last release that has them:\n    python3 -m pip install numpy==1.23.5",
        "Upgrading numpy. Editing files in dist-packages.",
        ("import-failed",),
    ),
    Cause(
        "keras-tf-mismatch",
        "error",
        "The keras package does not match TensorFlow",
        "From TensorFlow 2.6 to 2.15, Keras is a separate package that must have the same minor "
        "version. From 2.16 on, the same holds for tf_keras.",
        "Install the Keras with TensorFlow's version number. For TensorFlow 2.6:\n"
        "    python3 -m pip install 'keras==2.6.*'",
        "'pip install -U keras'. Mistaking its 'Cannot register' for the harmless factory lines.",
        ("import-failed",),
    ),
    Cause(
        "slow-import",
        "info",
        "Importing TensorFlow takes several seconds",
        "TensorFlow loads thousands of modules and very large libraries. Every new process pays "
        "for that before it touches a model.",
        "Keep one process alive instead of starting one for each job, and import TensorFlow only "
        "on the paths that use it.",
        "Counting this time as model loading.",
    ),
    Cause(
        "no-bytecode-cache",
        "warning",
        "TensorFlow's Python files are compiled at every start",
        "TensorFlow was installed without .pyc files, and Python cannot or may not write them, so "
        "each import compiles the source afresh.",
        "Compile them once, as a user who may write there, or while building the image:\n"
        "    python3 -m compileall -q /path/to/site-packages",
        "Assuming that only the first start pays. A faster disk: the cost is CPU time.",
        ("slow-import",),
    ),
)
