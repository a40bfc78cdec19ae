"""Where this Python keeps its threads, frames and code, so that they can be read from outside.

No release is tabulated: each offset is found by looking in a structure for a value known to be
there. Memory is read through /proc, where a wrong guess is an error and not a crash.
"""

import ctypes
import os
import sys
from _thread import get_ident
from typing import Any, Dict, List

_WORD = 8
_SEARCHED_BYTES = 256
_PTHREAD_BYTES = 1024
_TAG_BITS = 3  # From Python 3.14, the low bits of a frame's references are flags.
_FRAME_DATA = 24  # From 3.11, a frame object points here to the interpreter's own frame.


def interpreter_layout() -> Dict[str, int]:
    memory = os.open("/proc/self/mem", os.O_RDONLY)
    try:
        return _Probe(memory).layout()
    finally:
        os.close(memory)


class _Probe:
    def __init__(self, memory: int) -> None:
        self._memory = memory

    def layout(self) -> Dict[str, int]:
        frame, code = sys._getframe(), sys._getframe().f_code
        thread = ctypes.PYFUNCTYPE(ctypes.c_void_p)(("PyThreadState_Get", ctypes.pythonapi))()
        table = getattr(code, "co_linetable", None) or code.co_lnotab
        return {
            "version": sys.version_info[1],
            "thread": thread,
            "thread_id": self._offset(thread, get_ident()),
            "kernel_id": self._kernel_id_offset(),
            **self._way_to_the_top_frame(thread),
            "frame_back": self._offset(self._address(frame), self._address(frame.f_back)),
            "frame_code": self._offset(self._address(frame), id(code)),
            "frame_instruction": self._instruction_offset(),
            "code_type": id(type(code)),
            "code_size": type(code).__basicsize__,
            "code_file": self._offset(id(code), id(code.co_filename)),
            "code_name": self._offset(id(code), id(getattr(code, "co_qualname", code.co_name))),
            "code_lines": self._offset(id(code), id(table)),
            "code_first_line": self._offset(id(code), code.co_firstlineno, "i"),
            "ascii_size": "".__sizeof__() - 1,
            "text_size": (chr(233) * 2).__sizeof__() - 3,
            "bytes_size": b"".__sizeof__() - 1,
        }

    def _kernel_id_offset(self) -> int:
        """A thread's identifier is the address of the C library's structure for it."""
        try:
            own = int(os.path.basename(os.readlink("/proc/thread-self")))
            values = memoryview(os.pread(self._memory, _PTHREAD_BYTES, get_ident())).cast("i")
            return values.tolist().index(own) * values.itemsize
        except (OSError, ValueError):
            return -1

    def _way_to_the_top_frame(self, thread: int) -> Dict[str, int]:
        """In 3.11 and 3.12 it leads through a structure on the C stack."""
        top = self._address(sys._getframe())
        in_thread = memoryview(os.pread(self._memory, _SEARCHED_BYTES, thread)).cast("Q").tolist()
        if top in in_thread:
            return {"thread_frame": in_thread.index(top) * _WORD, "frame_holder": -1}
        for index, address in enumerate(in_thread):
            try:
                held = memoryview(os.pread(self._memory, 2 * _WORD, address)).cast("Q").tolist()
            except (OSError, OverflowError):
                continue
            if top in held:
                return {"thread_frame": index * _WORD, "frame_holder": held.index(top) * _WORD}
        raise LookupError("no top frame")

    def _instruction_offset(self) -> int:
        """Of the caller, which stands still meanwhile."""
        caller = sys._getframe(1)
        address, index = self._address(caller), caller.f_lasti
        if sys.version_info >= (3, 11):
            return self._offset(
                address, id(caller.f_code) + type(caller.f_code).__basicsize__ + index
            )
        return self._offset(address, index // 2 if sys.version_info >= (3, 10) else index, "i")

    def _address(self, frame: Any) -> int:
        if sys.version_info >= (3, 11):
            return self._values(id(frame), "Q")[_FRAME_DATA // _WORD]
        return id(frame)

    def _values(self, address: int, kind: Any) -> List[int]:
        return memoryview(os.pread(self._memory, _SEARCHED_BYTES, address)).cast(kind).tolist()

    def _offset(self, address: int, value: int, kind: str = "Q") -> int:
        values = self._values(address, kind)
        if value not in values:
            values = [each & ~_TAG_BITS for each in values]
        return values.index(value) * (_SEARCHED_BYTES // len(values))
