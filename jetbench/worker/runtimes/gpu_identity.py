"""Which GPU this is, from the driver, since an engine runs only where it was built."""

import ctypes
import math
from typing import Any, Dict, Optional

_SM_COUNT, _MAJOR, _MINOR = 16, 75, 76  # In CUdevice_attribute.


def gpu_identity() -> Optional[Dict[str, Any]]:
    """Every Orin has the same name and capability, so its SMs and memory tell the module."""
    try:
        cuda = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return None
    device, major, minor, sms = (ctypes.c_int() for _ in range(4))
    name, memory = ctypes.create_string_buffer(256), ctypes.c_size_t()
    failed = (
        cuda.cuInit(0)
        or cuda.cuDeviceGet(ctypes.byref(device), 0)
        or cuda.cuDeviceGetName(name, len(name), device)
        or cuda.cuDeviceGetAttribute(ctypes.byref(major), _MAJOR, device)
        or cuda.cuDeviceGetAttribute(ctypes.byref(minor), _MINOR, device)
        or cuda.cuDeviceGetAttribute(ctypes.byref(sms), _SM_COUNT, device)
        or cuda.cuDeviceTotalMem_v2(ctypes.byref(memory), device)
    )
    if failed:
        return None
    return {
        "name": name.value.decode(),
        "capability": [major.value, minor.value],
        "sms": sms.value,
        # The module's nominal size: what the firmware keeps back differs from boot to boot.
        "memory_gib": 2 ** math.ceil(math.log2(memory.value / 2**30)),
    }
