"""How a TensorFlow was built and installed, from its files alone."""

import importlib.util
import os
import re
import sys
from typing import Any, Dict

from .metadata import text_of

_CUDA_CONFIGS = (
    "include/external/local_config_cuda/cuda/cuda/cuda_config.h",
    "include/third_party/gpus/cuda/cuda_config.h",
)
# Every import compiles these, so a cache that fills itself has them too.
_ALWAYS_IMPORTED = ("__init__.py", "python/__init__.py", "python/framework/ops.py")
# Vendors patch these in old releases, so the source tells more than the version.
_FAULTS = {
    "uses_numpy_aliases": ("python/framework/dtypes.py", r"\n +np\.(object|bool),"),
    "marks_numpy_functions": ("python/ops/numpy_ops/np_dtypes.py", r"\)\(\s*np\.issubdtype\s*\)"),
    "needs_h5py_2": ("python/keras/saving/hdf5_format.py", r"\(model_config\.decode\("),
    "needs_protobuf_3": ("core/framework/tensor_shape_pb2.py", r"_descriptor\.FieldDescriptor\("),
}


def describe(package: str) -> Dict[str, Any]:
    # TensorFlow 1.15 to 2.1 keep their files in a second package.
    core = package + "_core"
    folder = core if not os.path.isdir(package + "/python") and os.path.isdir(core) else package
    config = "\n".join(text_of(f"{folder}/{path}") for path in _CUDA_CONFIGS)
    facts: Dict[str, Any] = {
        "build_info": _build_info(folder + "/python/platform/build_info.py"),
        "cuda_config": dict(re.findall(r"^#define (TF_\w+) +(.+)", config, re.MULTILINE)),
        "bytecode": _bytecode(folder),
    }
    for fault, (path, pattern) in _FAULTS.items():
        source = text_of(f"{folder}/{path}")
        if source:
            facts[fault] = bool(re.search(pattern, source))
    return facts


def _build_info(path: str) -> Dict[str, Any]:
    """Plain variables up to 2.2, one dictionary since. The file imports no TensorFlow."""
    names: Dict[str, Any] = {}
    try:
        exec(text_of(path), names)
    except Exception:  # A damaged file: its facts are then reported as unknown.
        return {}
    values = names.get("build_info", names)
    return {
        name: value
        for name, value in values.items()
        if name.startswith(("is_", "cuda_", "cudnn_", "tensorrt_"))
    }


def _bytecode(folder: str) -> Dict[str, Any]:
    sources = filter(os.path.isfile, (f"{folder}/{path}" for path in _ALWAYS_IMPORTED))
    uncached = [source for source in sources if not _is_cached(source)]
    return {
        "cached": not uncached,
        "writable": all(_may_create(importlib.util.cache_from_source(path)) for path in uncached),
    }


def _is_cached(source: str) -> bool:
    """Whether Python would use the .pyc: a copy that resets file times makes it stale."""
    try:
        with open(importlib.util.cache_from_source(source), "rb") as file:
            magic, fields = file.read(4), file.read(8)
    except OSError:
        return False
    if magic != importlib.util.MAGIC_NUMBER:
        return False
    if sys.version_info >= (3, 7):  # PEP 552 put flags first. When set, a hash replaces the time.
        if any(fields[:4]):
            return True
        fields = fields[4:]
    return int.from_bytes(fields[:4], "little") == int(os.path.getmtime(source)) & 0xFFFFFFFF


def _may_create(path: str) -> bool:
    folder = os.path.dirname(os.path.abspath(path))
    return os.access(folder, os.W_OK) if os.path.exists(folder) else _may_create(folder)
