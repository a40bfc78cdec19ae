"""protobuf, which parses every graph that TensorFlow loads."""

from jetbench.causes.cause import Cause

CAUSES = (
    Cause(
        "protobuf-pure-python",
        "error",
        "protobuf runs in pure Python, so models load slowly",
        "Without its native extension, protobuf parses graphs in Python, on one core. Loading "
        "takes many times longer, and TensorFlow logs nothing about it. PyPI has no native aarch64 "
        "wheel for Python 3.6, and a pip older than 19.3 ignores the ones for later Pythons.",
        "Remove the variable that selects the slow backend, if it is set:\n"
        "    unset PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION\n"
        "Otherwise upgrade pip and reinstall a protobuf within TensorFlow's range; on Python 3.6, "
        "build 3.19 from source with scripts/build-protobuf. For this machine's exact commands:\n"
        "    jetbench doctor",
        "A faster power mode, jetson_clocks or a newer CUDA. On Python 3.6, 'pip install -U "
        "protobuf', which replaces a good build. Selecting 'cpp' without having the extension.",
        ("savedmodel-python-load", "slow-import"),
    ),
    Cause(
        "protobuf-too-new",
        "error",
        "protobuf is too new for the code that uses it",
        "protobuf 4 rejects modules generated before protoc 3.19, and protobuf 6 dropped "
        "GetPrototype. Older TensorFlow releases, and packages of their time, need these.",
        "For 'Descriptors cannot be created directly', on Python 3.7 to 3.10:\n"
        "    python3 -m pip install 'protobuf<3.21'\n"
        "On later Pythons that version is slow, so upgrade the package that the traceback names. "
        "For 'GetPrototype':\n"
        "    python3 -m pip install 'protobuf<6'",
        "The message's own tip, PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION=python: the error goes "
        "away, and every model then loads many times more slowly.",
        ("import-failed",),
    ),
    Cause(
        "protobuf-too-old",
        "error",
        "protobuf is too old for the code that uses it",
        "A _pb2.py module was generated for a newer protobuf than the one installed.",
        "Install the version that the message or TensorFlow asks for. For a missing 'builder':\n"
        "    python3 -m pip install 'protobuf>=3.20.3'\n"
        "Stay within TensorFlow's range ('pip check' tells). Python 3.6 ends at protobuf 3.19: "
        "there, generate the module again with protoc 3.19 or older.",
        "Copying builder.py into site-packages.",
        ("import-failed",),
    ),
    Cause(
        "protobuf-forced-cpp",
        "error",
        "protobuf is told to use a backend that it lacks",
        "PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION is 'cpp', but this protobuf has no C++ extension. "
        "From 4.21 on, the fast backend is upb, and it is the default.",
        "Remove the variable, also from any Dockerfile or shell profile that sets it:\n"
        "    unset PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION",
        "Exporting 'cpp' as a speed tip. Taking upb for a slow backend.",
        ("import-failed",),
    ),
    Cause(
        "libprotobuf-clash",
        "error",
        "Two versions of the C++ libprotobuf meet in one process",
        "Another library, often OpenCV through GTK, loaded the system's libprotobuf, and code "
        "compiled for a different version then used it. The pip package plays no part.",
        "Import TensorFlow before cv2 and GUI toolkits. To see what pulls the other copy in:\n"
        "    LD_DEBUG=files python3 your_program.py 2>&1 | grep 'libprotobuf.*needed by'",
        "Reinstalling protobuf with pip.",
        ("import-failed",),
    ),
)
