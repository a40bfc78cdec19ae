"""What one process tells jetbench. All is written at once, so any ending leaves it whole.

Rare facts are JSON lines in NAME.notes. Spans go round a ring in NAME.ring, which is shared
memory: a write takes no system call, never blocks, and needs no descriptor that could be closed.
"""

import itertools
import json
import mmap
import os
import struct
import sys
from _thread import allocate_lock
from typing import Any, Callable, Dict, Hashable

from .layout import interpreter_layout

# Its number, the site, the thread, start, end, part, tracing, saving, and its number again.
_SPAN = struct.Struct("QQQdddddQ")
_pack_into, _SIZE = _SPAN.pack_into, _SPAN.size
_SLOTS = 8192
_MOST_SITES = 2000
_STARTED_IN = os.getcwd()  # Up to Python 3.8, a script's path is relative to this.


class Outbox:
    def __init__(self, folder: str) -> None:
        self.pid = os.getpid()
        self.name = os.path.join(folder, f"{self.pid}-{os.urandom(4).hex()}")
        self.sites: Dict[Hashable, int] = {}
        self._ring: Any = None
        self._numbers = itertools.count(1)
        self._faults = 0
        self._lock = allocate_lock()
        try:
            layout: Dict[str, Any] = {"layout": interpreter_layout()}
        except Exception as error:
            layout = {"no_layout": f"this Python's threads could not be found ({error!r})"}
        self.note(
            "process",
            pid=self.pid,
            python=sys.executable,
            folder=_STARTED_IN,
            standard_library=os.path.dirname(os.__file__),
            span_format=_SPAN.format if isinstance(_SPAN.format, str) else _SPAN.format.decode(),
            **layout,
        )

    def note(self, kind: str, **facts: Any) -> None:
        with open(f"{self.name}.notes", "a") as notes:
            notes.write(json.dumps({"kind": kind, **facts}) + "\n")

    def fault(self, error: Exception) -> None:
        """Whatever went wrong in jetbench, the program goes on."""
        self._faults += 1
        try:
            if self._faults == 1:
                self.note("fault", message=repr(error))
        except Exception:
            pass

    def site(self, key: Hashable, describe: Callable[[], Dict[str, Any]]) -> int:
        """The number of a place that sends spans, described once; 0 if there are too many."""
        if key not in self.sites and len(self.sites) < _MOST_SITES:
            facts = describe()
            with self._lock:
                if key not in self.sites:
                    self._open_ring()
                    self.note("site", number=len(self.sites) + 1, **facts)
                    self.sites[key] = len(self.sites) + 1
        return self.sites.get(key, 0)

    def send(
        self,
        site: int,
        thread: int,
        start: float,
        end: float,
        part: float,
        tracing: float,
        saving: float = 0.0,
    ) -> None:
        """It takes no lock, which would be a fifth of a span's cost."""
        number = next(self._numbers)
        place = (number - 1) % _SLOTS * _SIZE
        _pack_into(
            self._ring, place, number, site, thread, start, end, part, tracing, saving, number
        )

    def _open_ring(self) -> None:
        if self._ring is None:
            with open(f"{self.name}.ring", "w+b") as file:
                file.write(bytes(_SLOTS * _SIZE))  # A full disk fails here, not as SIGBUS.
                file.flush()
                self._ring = mmap.mmap(file.fileno(), 0)


_outboxes: Dict[int, Outbox] = {}
FOLDER = os.environ["JETBENCH_WATCH"]


def outbox() -> Outbox:
    """A forked process gets one of its own."""
    pid = os.getpid()
    return _outboxes.get(pid) or _outboxes.setdefault(pid, Outbox(FOLDER))


def report_fault(error: Exception) -> None:
    box = _outboxes.get(os.getpid())
    if box:
        box.fault(error)
