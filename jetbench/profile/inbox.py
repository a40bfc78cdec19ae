"""The reading end of worker/agent/outbox.py: one process's notes and spans."""

import json
import mmap
import struct
from typing import Any, Dict, List, Optional, Tuple

from jetbench.compat import Json
from jetbench.profile.spans import Site, Span

_PATIENCE = 100  # Later spans, after which a missing one is given up.


class Inbox:
    def __init__(self, name: str) -> None:
        self._name = name
        self.process: Json = {}  # Empty until it has introduced itself.
        self.fault = ""
        self.has_lost_spans = False  # The last read came too late for some.
        self._sites: Dict[int, Site] = {}
        self._notes_read = 0
        self._ring: Optional[mmap.mmap] = None
        self._spans_read = 0

    def read_notes(self) -> None:
        with open(f"{self._name}.notes", "rb") as file:
            file.seek(self._notes_read)
            lines = [line for line in file if line.endswith(b"\n")]
        self._notes_read += sum(map(len, lines))
        for note in map(json.loads, lines):
            if note["kind"] == "site":
                note["saved_inputs"] = f"{self._name}.{note['number']}."
                self._sites[note["number"]] = Site(note)
            elif note["kind"] == "fault":
                self.fault = note["message"]
            else:
                self.process, self._format = note, struct.Struct(note["span_format"])
        if self._sites and not self._ring:
            with open(f"{self._name}.ring", "rb") as ring:
                self._ring = mmap.mmap(ring.fileno(), 0, access=mmap.ACCESS_READ)

    def spans(self) -> List[Span]:
        """Those since the last call, up to one round of the ring."""
        spans: List[Span] = []
        self.has_lost_spans = False
        if self._ring is None:
            self.read_notes()
        if self._ring is None:
            return spans
        while len(spans) < len(self._ring) // self._format.size:
            number, site, *figures, again = self._slot(0)
            if number <= self._spans_read or number != again:  # Not yet written, or half.
                if self._slot(_PATIENCE)[0] <= self._spans_read:
                    break
                self._spans_read += 1  # A signal has kept its thread from ever writing it.
                continue
            if number > self._spans_read + 1:
                self.has_lost_spans, spans = True, []
            if site not in self._sites:
                self.read_notes()
            spans.append(Span(self._sites[site], *figures))
            self._spans_read = number
        return spans

    def _slot(self, ahead: int) -> Tuple[Any, ...]:
        assert self._ring
        place = (self._spans_read + ahead) * self._format.size % len(self._ring)
        return self._format.unpack_from(self._ring, place)

    def close(self) -> None:
        if self._ring:
            self._ring.close()
            self._ring = None
