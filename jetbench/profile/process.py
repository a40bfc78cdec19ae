"""One Python process of the watched program, as the sampler follows it."""

import collections
import os
import re
import time
from typing import Counter, Dict, NamedTuple, Optional

from jetbench.profile.inbox import Inbox
from jetbench.profile.loops import Lane
from jetbench.profile.spans import Role, Site, Span, Stack
from jetbench.profile.stacks import Ended, Layout, StackReader
from jetbench.telemetry.processes import thread_cpu_seconds

_MOST_LANES = 64
_QUIET_S = 0.2
_IMPORTING = "<frozen importlib._bootstrap>"
_OUR_WRAPPERS = os.path.join("worker", "agent", "spans.py")
_BUILDING = re.compile(r"/(keras|tf_keras|google/protobuf)/")
_RUNTIMES = re.compile(r"/(tensorflow\w*|torch|onnxruntime|tflite_runtime|mediapipe)/|/load\.py$")


class FirstCall(NamedTuple):
    span: Span
    import_s: float  # Up to then.
    load_s: float


class WatchedProcess:
    def __init__(self, name: str) -> None:
        self.inbox = Inbox(name)
        self.lanes: Dict[int, Lane] = {}
        self.first_calls: Dict[Site, FirstCall] = {}
        self.counts: Counter[Site] = collections.Counter()
        self.no_stacks = ""  # Why they cannot be read.
        self.has_ended = self.has_a_result = False
        self.is_starting = False  # At the last sample it was importing, or preparing a model.
        self._import_s = self._load_s = 0.0
        self._sampled = time.monotonic()
        self._reader: Optional[StackReader] = None

    def look_around(self) -> float:
        """Reads its notes, and gives its memory in MiB. This is done less often than sampling."""
        self.inbox.read_notes()
        facts = self.inbox.process
        if not facts:
            return 0
        try:
            with open(f"/proc/{facts['pid']}/statm") as sizes:
                pages = int(sizes.read().split()[1])
        except OSError:
            pages = 0
        self.has_ended = self.has_ended or not pages
        if not (self._reader or self.no_stacks or self.has_ended):
            self._open_stacks()
        self._read_cpu_times(facts["pid"])
        return pages * os.sysconf("SC_PAGESIZE") / 2**20

    def _read_cpu_times(self, pid: int) -> None:
        """A stack does not show whether native code works or is blocked."""
        now = time.monotonic()
        for thread, lane in self.lanes.items():
            if self._reader and lane.is_quiet_since(now - _QUIET_S):
                number = self._reader.kernel_id(thread)
                seconds = thread_cpu_seconds(pid, number) if number else None
                if seconds is not None:
                    lane.add_cpu_time(now, seconds)

    def _open_stacks(self) -> None:
        facts = self.inbox.process
        try:
            self._reader = StackReader(facts["pid"], Layout(**facts["layout"]))
        except KeyError:
            self.no_stacks = facts["no_layout"]
        except OSError as error:
            self.no_stacks = f"the kernel does not let its memory be read ({error.strerror})"

    def sample(self, moment: float, seconds: float, late_s: float) -> None:
        try:
            read = self._reader.stacks() if self._reader else {}
        except Ended:
            self.has_ended = True
            return
        # Between two callbacks from native code, a thread is unknown to Python.
        absent: Dict[int, Optional[Stack]] = dict.fromkeys(self.lanes if read else (), ())
        stacks = {thread: s for thread, s in {**absent, **read}.items() if s is not None}
        for thread, stack in stacks.items():
            self._lane(thread).add_sample(moment, stack, seconds, late_s)
        if not self.has_a_result:
            self._import_s += (moment - self._sampled) * any(map(_is_importing, stacks.values()))
            self._sampled = moment
            self.is_starting = any(map(_is_starting, stacks.values()))

    def read_spans(self) -> None:
        spans = self.inbox.spans()
        if self.inbox.has_lost_spans:
            for lane in self.lanes.values():
                lane.lose_track()
        for span in spans:
            site = span.site
            self.counts[site] += 1
            if site.role is Role.COUNT:
                continue
            if site not in self.first_calls:
                self.first_calls[site] = FirstCall(span, self._import_s, self._load_s)
                self.has_a_result = self.has_a_result or site.role is Role.MODEL
            if site.role is Role.LOAD:
                self._load_s += span.end - span.start
            self._lane(span.thread).add_span(span)

    def _lane(self, thread: int) -> Lane:
        if thread not in self.lanes and len(self.lanes) >= _MOST_LANES:
            return Lane()
        return self.lanes.get(thread) or self.lanes.setdefault(thread, Lane())

    def close(self) -> None:
        self.inbox.read_notes()
        self.read_spans()
        self.inbox.close()
        self.is_starting = False
        if self._reader:
            self._reader.close()
            self._reader = None


def _is_in_a_timed_call(stack: Stack) -> bool:
    return any(p.file.endswith(_OUR_WRAPPERS) and p.function.endswith("span") for p in stack)


def _is_importing(stack: Stack) -> bool:
    """An import within a load or a first call belongs to that."""
    return any(place.file == _IMPORTING for place in stack) and not _is_in_a_timed_call(stack)


def _is_starting(stack: Stack) -> bool:
    if any(place.function.rpartition(".")[2] == "fit" for place in stack):
        return False  # Training gives no first result to wait for.
    files = {place.file for place in stack}
    is_loading = _is_in_a_timed_call(stack) and any(map(_RUNTIMES.search, files))
    return is_loading or _IMPORTING in files or any(map(_BUILDING.search, files))
