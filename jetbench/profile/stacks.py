"""Reads a running Python's stacks from its memory, without stopping it or taking its GIL."""

import bisect
import os
import struct
import sys
import time
from typing import Dict, Iterator, List, NamedTuple, Optional, Set, Tuple

from jetbench.profile.line_tables import line_starts
from jetbench.profile.spans import Place, Stack

_WORD = struct.Struct("Q").unpack_from
_INT = struct.Struct("i").unpack_from
_TAG_BITS = 3
_TYPE, _LENGTH, _TEXT_STATE = 8, 16, 32  # In an object, and in a str.
_ENCODINGS = {1: "latin-1", 2: "utf-16-le", 4: "utf-32-le"}
_MOST_THREADS, _MOST_DEPTH, _MOST_BYTES = 256, 400, 2**20
_ATTEMPTS = 30
_MOST_CODES = 5000
_FORGET_AFTER_S = 0.1  # Code that has been freed leaves its address to other code.
_ROOTS = ("<module>", "_bootstrap", "Thread._bootstrap", "_run_module_as_main")


class Layout(NamedTuple):
    """As worker/agent/layout.py found it. Most are offsets in CPython's structures."""

    version: int
    thread: int  # The address of one thread's state, which is linked to the others'.
    thread_id: int
    kernel_id: int  # -1 where it was not found.
    thread_frame: int
    frame_holder: int
    frame_back: int
    frame_code: int
    frame_instruction: int
    code_type: int
    code_size: int
    code_file: int
    code_name: int
    code_lines: int
    code_first_line: int
    ascii_size: int
    text_size: int
    bytes_size: int


class _Code(NamedTuple):
    file: str
    name: str
    offsets: List[int]
    lines: List[int]


class Ended(Exception):
    """The process has gone, or has become another program."""


# What reading gives where the program has moved on meanwhile.
_TORN = (OSError, OverflowError, ValueError, LookupError, struct.error)


class StackReader:
    def __init__(self, pid: int, layout: Layout) -> None:
        """Raises OSError where the kernel does not let us read."""
        self._memory = os.open(f"/proc/{pid}/mem", os.O_RDONLY)
        self._layout = layout
        self._frame_bytes = max(layout.frame_back, layout.frame_code, layout.frame_instruction) + 8
        self._codes: Dict[Tuple[int, ...], _Code] = {}
        self._places: Dict[Tuple[int, int], Place] = {}
        self._other_roots: Set[Tuple[int, str]] = set()
        self._forget_at = 0.0

    def close(self) -> None:
        os.close(self._memory)

    def stacks(self) -> Dict[int, Optional[Stack]]:
        """By the thread's identifier; None for one that would not hold still."""
        if time.monotonic() > self._forget_at:
            self._places, self._other_roots = {}, set()
            self._forget_at = time.monotonic() + _FORGET_AFTER_S
        try:
            return {thread: self._whole_stack(address) for thread, address in self._threads()}
        except _TORN:  # A thread has just ended.
            return {}

    def kernel_id(self, thread: int) -> Optional[int]:
        """The number under which /proc lists the thread with this identifier."""
        offset = self._layout.kernel_id
        try:
            return _INT(os.pread(self._memory, 4, thread + offset))[0] if offset >= 0 else None
        except _TORN:
            return None

    def _whole_stack(self, thread: int) -> Optional[Stack]:
        """A frame that returns while it is read cuts the stack short, so its root is checked.

        Giving up soon would leave out the code that makes many short calls.
        """
        roots, stack = [], None
        for _ in range(_ATTEMPTS):
            try:
                stack = self._stack(thread)
            except _TORN:
                roots.append("?")
                continue
            roots.append(stack[0].function if stack else "")
            if roots[-1] in _ROOTS or (thread, roots[-1]) in self._other_roots:
                return stack
        if stack is None or len(set(roots)) > 1:
            return None
        self._other_roots.add((thread, roots[0]))  # A thread that native code has started.
        return stack

    def _read(self, address: int, size: int) -> bytes:
        content = os.pread(self._memory, size, address)
        if size and not content:
            raise Ended
        return content

    def _threads(self) -> Iterator[Tuple[int, int]]:
        """Each state begins with the addresses of the one before and the one after."""
        waiting = [self._layout.thread]
        for address in waiting:
            state = self._read(address, self._layout.thread_id + 8)
            yield _WORD(state, self._layout.thread_id)[0], address
            neighbours = _WORD(state)[0], _WORD(state, 8)[0]
            if len(waiting) < _MOST_THREADS:
                waiting += [each for each in neighbours if each and each not in waiting]

    def _stack(self, thread: int) -> Stack:
        layout, size, memory = self._layout, self._frame_bytes, self._memory
        [address] = _WORD(self._read(thread + layout.thread_frame, 8))
        if layout.frame_holder >= 0:
            [address] = _WORD(self._read(address + layout.frame_holder, 8))
        # All the frames first, since the sooner they are read, the less they have changed.
        frames: List[bytes] = []
        while address and len(frames) < _MOST_DEPTH:
            frames.append(os.pread(memory, size, address))
            [address] = _WORD(frames[-1], layout.frame_back)
        instruction = _WORD if layout.version >= 11 else _INT
        keys = [
            (_WORD(frame, layout.frame_code)[0], instruction(frame, layout.frame_instruction)[0])
            for frame in reversed(frames)
        ]
        places = (self._places.get(key) or self._place(key) for key in keys)
        return tuple(place for place in places if place.file)

    def _place(self, key: Tuple[int, int]) -> Place:
        layout, address = self._layout, key[0] & ~_TAG_BITS
        code = self._code(address)
        if layout.version >= 11:
            offset = key[1] - address - layout.code_size
        else:
            offset = key[1] * (2 if layout.version == 10 else 1)
        line = code.lines[bisect.bisect_right(code.offsets, max(offset, 0)) - 1]
        place = self._places[key] = Place(code.file, code.name, line, offset)
        return place

    def _code(self, address: int) -> _Code:
        """From 3.12, a frame with no code, or with a stub, marks where C has called Python."""
        layout = self._layout
        code = self._read(address, layout.code_size)
        if _WORD(code, _TYPE)[0] != layout.code_type:
            return _Code("", "", [0], [0])
        parts = layout.code_file, layout.code_name, layout.code_lines
        key = (
            address,
            _INT(code, layout.code_first_line)[0],
            *(_WORD(code, at)[0] for at in parts),
        )
        if key not in self._codes:
            if len(self._codes) >= _MOST_CODES:
                self._codes = {}
            self._codes[key] = self._decoded(*key[1:])
        return self._codes[key]

    def _decoded(self, first_line: int, file: int, name: int, table: int) -> _Code:
        """From the addresses of a code object's parts."""
        length = self._length(self._read(table, _LENGTH + 8))
        content = self._read(table + self._layout.bytes_size, length)
        offsets, lines = map(list, zip(*line_starts(content, first_line, self._layout.version)))
        path = self._text(file)
        return _Code("" if path == "<shim>" else path, self._text(name), offsets, lines)

    def _length(self, header: bytes) -> int:
        [length] = _WORD(header, _LENGTH)
        if length > _MOST_BYTES:
            raise ValueError("not an object's length")
        return int(length)

    def _text(self, address: int) -> str:
        header = self._read(address, _TEXT_STATE + 1)
        width, is_ascii = header[_TEXT_STATE] >> 2 & 7, header[_TEXT_STATE] >> 6 & 1
        start = address + (self._layout.ascii_size if is_ascii else self._layout.text_size)
        content = self._read(start, self._length(header) * width)
        return sys.intern(content.decode(_ENCODINGS[width], "surrogatepass"))
