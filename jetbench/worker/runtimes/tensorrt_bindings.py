"""TensorRT's Python bindings: this interpreter's own, or else the system's, as a venv needs."""

import functools
import glob
import importlib
import os
import sys
from typing import Any

import numpy as np

_SYSTEM_PACKAGES = "/usr/lib/python{}/dist-packages"
# Not through tensorrt.nptype, which up to 8.5 names what numpy 1.24 has dropped.
_NUMPY_NAMES = {
    "FLOAT": "float32",
    "HALF": "float16",
    "INT8": "int8",
    "UINT8": "uint8",
    "INT32": "int32",
    "INT64": "int64",
    "BOOL": "bool",
}


@functools.lru_cache(maxsize=None)
def bindings() -> Any:
    """The system's other packages stay out of sight."""
    python = "{}.{}".format(*sys.version_info)
    added = [each for each in [_SYSTEM_PACKAGES.format(python)] if each not in sys.path]
    sys.path += added
    try:
        return importlib.import_module("tensorrt")
    except ModuleNotFoundError as error:
        others = glob.glob(os.path.join(_SYSTEM_PACKAGES.format("3.*"), "tensorrt"))
        if error.name != "tensorrt" or not others:
            raise
        theirs = os.path.basename(os.path.dirname(os.path.dirname(others[0])))
        raise ImportError(
            f"TensorRT's bindings here are for {theirs}, and this is Python {python}"
        ) from None
    finally:
        sys.path[:] = [each for each in sys.path if each not in added]


@functools.lru_cache(maxsize=None)
def logger() -> Any:
    """TensorRT keeps the first that it gets, which must outlive every engine."""
    tensorrt = bindings()
    made = tensorrt.Logger(tensorrt.Logger.WARNING)
    tensorrt.init_libnvinfer_plugins(made, "")
    return made


def numpy_type(data_type: Any) -> Any:
    kinds = bindings().DataType
    for name, in_numpy in _NUMPY_NAMES.items():
        if hasattr(kinds, name) and getattr(kinds, name) == data_type:
            return np.dtype(in_numpy)
    raise RuntimeError(f"numpy has no type for TensorRT's {data_type}.")
