"""Samples the time spent inside pure-Python protobuf.

Parsing the file is only part of it: building the graph copies and serializes messages too.
"""

import contextlib
import os
import signal
import sys
import time
from types import FrameType
from typing import Iterator, Optional

_INTERVAL_S = 0.005
_PROTOBUF_FOLDER = os.path.join("google", "protobuf", "")


class ProtobufTime:
    """`seconds` stays None under a native backend, which is then not sampled at all."""

    def __init__(self) -> None:
        self.seconds: Optional[float] = None
        self._last_sample = 0.0

    @contextlib.contextmanager
    def sampling(self) -> Iterator[None]:
        if "google.protobuf.internal.python_message" not in sys.modules or not _is_pure():
            yield
            return
        self.seconds = self.seconds or 0.0
        self._last_sample = time.perf_counter()
        signal.signal(signal.SIGALRM, self._sample)
        signal.siginterrupt(signal.SIGALRM, False)
        signal.setitimer(signal.ITIMER_REAL, _INTERVAL_S, _INTERVAL_S)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)

    def _sample(self, _: int, frame: Optional[FrameType]) -> None:
        # Signals wait for native calls to return, so a sample stands for the time since the last.
        now = time.perf_counter()
        elapsed, self._last_sample = now - self._last_sample, now
        while frame and _PROTOBUF_FOLDER not in frame.f_code.co_filename:
            frame = frame.f_back
        if frame:
            self.seconds = (self.seconds or 0.0) + elapsed


def _is_pure() -> bool:
    return bool(sys.modules["google.protobuf.internal.api_implementation"].Type() == "python")
