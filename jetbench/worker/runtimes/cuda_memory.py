"""Device memory from the CUDA runtime itself, since a stock board has no package for it."""

import ctypes
import functools
import glob
import weakref
from typing import Any

_TO_DEVICE, _TO_HOST = 1, 2
# An image without the toolkit has only the numbered name.
_NAMES = ("libcudart.so", *(f"libcudart.so.{major}" for major in ("13", "12", "11.0", "10.2")))
_OFF_THE_PATH = "/usr/local/cuda*/lib64/libcudart.so*"


@functools.lru_cache(maxsize=None)
def cuda_runtime() -> Any:
    for name in (*_NAMES, *sorted(glob.glob(_OFF_THE_PATH))):
        try:
            library = ctypes.CDLL(name)
        except OSError:
            continue
        address, size = ctypes.c_void_p, ctypes.c_size_t
        library.cudaMalloc.argtypes = [ctypes.POINTER(address), size]
        library.cudaMemcpy.argtypes = [address, address, size, ctypes.c_int]
        library.cudaFree.argtypes = [address]
        return library
    raise ImportError("libcudart.so, the CUDA runtime, was not found")


class DeviceBuffer:
    """Arrays must be contiguous, and no larger than it."""

    def __init__(self, size: int) -> None:
        library, pointer = cuda_runtime(), ctypes.c_void_p()
        _require_success(library.cudaMalloc(ctypes.byref(pointer), max(size, 1)))
        self.size, self.address, self._copy = size, pointer.value, library.cudaMemcpy
        weakref.finalize(self, library.cudaFree, self.address).atexit = False

    def write(self, array: Any) -> None:
        _require_success(self._copy(self.address, array.ctypes.data, array.nbytes, _TO_DEVICE))

    def read_into(self, array: Any) -> Any:
        _require_success(self._copy(array.ctypes.data, self.address, array.nbytes, _TO_HOST))
        return array


def _require_success(status: int) -> None:
    if status:
        describe = cuda_runtime().cudaGetErrorString
        describe.restype = ctypes.c_char_p
        raise RuntimeError(f"CUDA error {status}: {describe(status).decode()}")
