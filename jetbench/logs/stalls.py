"""Finds long silences between TensorFlow's timestamps."""

import datetime
import re
from functools import lru_cache
from typing import List, Optional, Tuple

from jetbench.logs.lines import Line, excerpt
from jetbench.record.types.log import Stall

_SHORTEST_S = 10.0  # A healthy Nano pauses for several seconds while it loads CUDA's libraries.
_LONGEST_S = 2 * 3600.0  # Beyond the longest PTX compilation: these are two runs in one file.
_MOST_LINES_BETWEEN = 20  # With more output than this, the program was not silent.
_KEPT = 5
# One format is in local time and the other in UTC. Zones differ by multiples of 15 minutes.
_ZONE_STEP_S = 900.0
_OUT_OF_ORDER_S = 30.0  # Threads and buffers can swap nearby lines.

_STAMP = re.compile(
    r"(\d{4}-\d\d-\d\d \d\d:\d\d):(\d\d\.\d{1,9}): [IWEF] |[IWEF]0000 00:00:(\d{10}\.\d{1,9}) "
)


# Seconds, whether they are UTC, the position among the log's lines, and the line. A plain tuple,
# because one is made for nearly every line.
_Stamped = Tuple[float, bool, int, Line]


class Stalls:
    def __init__(self) -> None:
        self._previous: Optional[_Stamped] = None
        self._longest: List[Stall] = []
        self._lines_seen = 0
        self.stamped_lines = 0

    def take(self, lines: List[Line]) -> None:
        for position, line in enumerate(lines, self._lines_seen):
            stamp = _STAMP.match(line[1])
            if not stamp:
                continue
            minute, second, epoch = stamp.groups()
            start = 0.0 if epoch else _minute_in_seconds(minute)
            if start is None:
                continue
            now = (start + float(epoch or second), bool(epoch), position, line)
            if self._previous and abs(now[0] - self._previous[0]) >= _SHORTEST_S:
                self._compare(self._previous, now)
            self._previous = now
            self.stamped_lines += 1
        self._lines_seen += len(lines)

    def facts(self) -> List[Stall]:
        """The longest first."""
        return self._longest

    def _compare(self, before: _Stamped, after: _Stamped) -> None:
        start_s, start_is_utc, start_position, start_line = before
        end_s, end_is_utc, end_position, end_line = after
        gap = end_s - start_s
        if start_is_utc != end_is_utc:
            # The zone is unknown, so take the shortest gap that any zone would give.
            gap = (gap + _OUT_OF_ORDER_S) % _ZONE_STEP_S - _OUT_OF_ORDER_S
        if (
            _SHORTEST_S <= gap <= _LONGEST_S
            and end_position - start_position <= _MOST_LINES_BETWEEN
        ):
            first, last = ([number, excerpt(text)] for number, text in (start_line, end_line))
            self._longest.append(Stall(seconds=round(gap, 1), before=first, after=last))
            self._longest.sort(key=lambda stall: -stall["seconds"])
            del self._longest[_KEPT:]


@lru_cache(maxsize=64)
def _minute_in_seconds(text: str) -> Optional[float]:
    try:
        minute = datetime.datetime.strptime(text, "%Y-%m-%d %H:%M")
    except ValueError:
        return None
    return (minute - datetime.datetime(1970, 1, 1)).total_seconds()
