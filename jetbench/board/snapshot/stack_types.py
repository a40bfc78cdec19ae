"""The types that the stack's facts must have in a snapshot. Names not listed here may hold any."""

from typing import Any, Dict, Optional

from jetbench.record import Facts

_PACKAGE = {"version": str, "folder": str, "writable": bool}
_ANY_NAME = "*"

# A type; a list that holds the shape of its items; or a table of the shapes of its entries.
_STACK: Dict[str, Any] = {
    "python": {"executable": str, "version": str, "machine": str, "is_venv": bool},
    "tensorflow": {
        **_PACKAGE,
        **dict.fromkeys(
            ("distributions", "wheel_tags", "compute_capabilities", "libraries"), [str]
        ),
        **dict.fromkeys(("cuda_version", "cudnn_version", "tensorrt_version"), str),
        **dict.fromkeys(("is_cuda_build", "is_tensorrt_build"), bool),
        "requires": {_ANY_NAME: str},
        "bytecode": dict,
    },
    "protobuf": {**_PACKAGE, "backend": str, "native_backend": str},
    **dict.fromkeys(("keras", "tf_keras", "numpy", "h5py", "pip"), _PACKAGE),
    **dict.fromkeys(("cuda", "cudnn", "tensorrt"), {"version": str, "source": str}),
    **dict.fromkeys(("environment", "unknown"), {_ANY_NAME: str}),
    "loader": {"libraries": [str]},
    "failure": dict.fromkeys(("stage", "doing", "kind", "message"), str),
    "failure_output": str,
    "import_s": (int, float),
    "gpus": [dict],
    "gpu_complaints": [str],
}


def wrongly_typed(stack: Facts) -> Optional[str]:
    """The first fact of a wrong type, as in "stack.python.version"."""
    return _first_fault(stack, _STACK, "stack")


def _first_fault(value: Any, shape: Any, place: str) -> Optional[str]:
    if isinstance(shape, dict) and isinstance(value, dict):
        inner = [
            (item, shape.get(name, shape.get(_ANY_NAME, object)), f"{place}.{name}")
            for name, item in value.items()
            if item is not None or place == "stack"  # A probe gives null for a missing detail.
        ]
    elif isinstance(shape, list) and isinstance(value, list):
        inner = [(item, shape[0], place) for item in value]
    else:
        return place if isinstance(shape, (dict, list)) or not isinstance(value, shape) else None
    return next(filter(None, (_first_fault(*part) for part in inner)), None)
