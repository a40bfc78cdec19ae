"""Imports numpy and TensorFlow and tries the GPU, in phases, so that a crash names its place."""

import importlib
import re
from typing import Any, Dict, List, Optional

from ..channel import Channel
from ..packages.metadata import package_folder

# These bring libgomp, for which TensorFlow may leave no thread-local storage.
_LATE_IMPORTS = ("cv2", "sklearn")


def run(arguments: Dict[str, Any], channel: Channel) -> None:
    with channel.phase("numpy"):
        if package_folder("numpy"):
            import numpy  # noqa: F401
    if arguments["numpy_only"]:
        return
    with channel.phase("import"):
        import tensorflow as tf
    channel.report(version=tf.__version__, linked_tensorrt=_linked_tensorrt())
    with channel.phase("devices"):
        devices = _devices(arguments["device_type"])
    channel.report(devices=devices)
    if devices and arguments["convolve"]:
        with channel.phase("convolution"):
            channel.report(convolution=_convolve(tf.compat.v1, devices[0]["device"]))
    with channel.phase("late-imports"):
        channel.report(late_imports=_late_imports())


def _linked_tensorrt() -> Optional[str]:
    for name in ("_pywrap_py_utils", "wrap_py_utils"):  # The second up to TensorFlow 2.2.
        try:
            module = importlib.import_module("tensorflow.compiler.tf2tensorrt." + name)
        except ImportError:
            continue
        # Its sibling, get_loaded_tensorrt_version, aborts the process when TensorRT is missing.
        version = module.get_linked_tensorrt_version()
        return ".".join(map(str, version)) if any(version) else None
    return None


def _devices(device_type: str) -> List[Dict[str, Any]]:
    from tensorflow.python.client import device_lib

    devices = []
    for device in device_lib.list_local_devices():
        if device.device_type == device_type:
            fields = dict(re.findall(r"(\w[\w ]*): ([^,]+)", device.physical_device_desc))
            devices.append(
                {
                    "device": device.name,
                    "name": fields.get("name"),
                    "compute_capability": fields.get("compute capability"),
                    "memory_limit_mib": device.memory_limit // 2**20,
                }
            )
    return devices


def _convolve(v1: Any, device: str) -> Dict[str, Any]:
    """One convolution that may run nowhere else, against numpy. Sessions work in every release."""
    import numpy as np

    generator = np.random.RandomState(0)
    # Small whole numbers, which TF32 and half-precision kernels hold exactly.
    image = generator.randint(-4, 5, (1, 16, 16, 8)).astype(np.float32)
    kernel = generator.randint(-4, 5, (3, 3, 8, 8)).astype(np.float32)
    expected = sum(
        np.einsum("nhwc,co->nhwo", image[:, y : y + 14, x : x + 14], kernel[y, x])
        for y in range(3)
        for x in range(3)
    )
    with v1.Graph().as_default(), v1.device(device):
        fed = v1.placeholder(v1.float32, image.shape)  # A constant would be folded on the CPU.
        output = v1.nn.conv2d(fed, kernel, [1, 1, 1, 1], "VALID")
        with v1.Session(config=v1.ConfigProto(allow_soft_placement=False)) as session:
            actual = session.run(output, {fed: image})
    # Winograd and FFT algorithms round a little. A wrong term is off by 1 or more.
    return {"device": device, "correct": bool(np.allclose(actual, expected, rtol=0, atol=0.5))}


def _late_imports() -> Dict[str, Optional[str]]:
    """For each one that is installed, its error when imported after TensorFlow, or None."""
    errors: Dict[str, Optional[str]] = {}
    for name in filter(package_folder, _LATE_IMPORTS):
        try:
            importlib.import_module(name)
            errors[name] = None
        except Exception as error:
            errors[name] = str(error)
    return errors
