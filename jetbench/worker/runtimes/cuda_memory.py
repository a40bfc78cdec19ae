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
        status = library.cudaMalloc(ctypes.byref(pointer), max(size, 1))
        if status:
            raise _error(status)
        self.size, self.address, self._copy = size, pointer.value, library.cudaMemcpy
        weakref.finalize(self, library.cudaFree, self.address).atexit = False

    def write(self, array: Any) -> None:
        status = self._copy(self.address, _start_of(array), array.nbytes, _TO_DEVICE)
        if status:
            raise _error(status)

    def read_into(self, array: Any) -> Any:
        status = self._copy(_start_of(array), self.address, array.nbytes, _TO_HOST)
        if status:
            raise _error(status)
        return array


def _start_of(array: Any) -> int:
    try:
        return ctypes.addressof(ctypes.c_char.from_buffer(array))
    except (TypeError, ValueError):  # It is read-only, or empty. This way is several times slower.
        return int(array.ctypes.data)


def _error(status: int) -> RuntimeError:
    describe = cuda_runtime().cudaGetErrorString
    describe.restype = ctypes.c_char_p
    return RuntimeError(f"CUDA error {status}: {describe(status).decode()}")
