"""One figure over time, in bounded memory."""

from array import array
from bisect import bisect_left, bisect_right
from typing import Optional

# Silence for longer than this is a gap: three of the slowest source's intervals.
GAP_S = 1.5
# At least this many of the newest samples are kept as they came: seven minutes at 10 Hz.
# Older ones are merged into at most twice as many rows: 13 s to a row after a day.
_BLOCK = 4096
_ROUNDING_S = 1e-3


class Series:
    """A row is a value that held for some seconds up to a time."""

    def __init__(self, keeps_peak: bool) -> None:
        self._keeps_peak = keeps_peak  # Otherwise the mean.
        self._times, self._seconds, self._values = array("d"), array("d"), array("d")
        self._merged_rows = 0
        self._samples_per_row = 2
        self._interrupted = False

    def interrupt(self) -> None:
        """The source was lost: the next sample does not stand for the time since the last."""
        self._interrupted = True

    def add(self, time: float, value: float, interval_s: float) -> None:
        since_last = time - self._times[-1] if self._times else GAP_S + 1
        if since_last <= 0:  # Two sources can give the same figure, slightly out of order.
            self._values[-1] = max(self._values[-1], value) if self._keeps_peak else value
            return
        self._times.append(time)
        after_gap, self._interrupted = self._interrupted or since_last > GAP_S, False
        self._seconds.append(min(since_last, interval_s) if after_gap else since_last)
        self._values.append(value)
        if len(self._times) - self._merged_rows >= 2 * _BLOCK:
            self._make_room()

    def over(self, start: float, end: float) -> Optional[float]:
        """The peak or the time-weighted mean; None if no sample was taken in the window."""
        first, last = bisect_left(self._times, start), bisect_right(self._times, end)
        return self._combined(first, last) if first < last else None

    def is_unbroken(self, start: float, end: float) -> bool:
        """Whether samples cover the whole window."""
        first, last = bisect_left(self._times, start), bisect_right(self._times, end)
        covered_until = start
        for row in range(first, min(last + 1, len(self._times))):  # With the row across the end.
            if self._times[row] - self._seconds[row] > covered_until + _ROUNDING_S:
                return False
            covered_until = self._times[row]
        return first < last and end - covered_until <= GAP_S

    def _combined(self, first: int, last: int) -> float:
        values, seconds = self._values[first:last], self._seconds[first:last]
        if self._keeps_peak:
            return max(values)
        return sum(value * weight for value, weight in zip(values, seconds)) / sum(seconds)

    def _make_room(self) -> None:
        if self._merged_rows >= 2 * _BLOCK:
            self._merged_rows = self._merge(0, self._merged_rows, 2)
            self._samples_per_row *= 2
        first = self._merged_rows
        self._merged_rows += self._merge(first, first + _BLOCK, self._samples_per_row)

    def _merge(self, first: int, last: int, size: int) -> int:
        """Replace these rows by one for each `size` of them, and say how many that makes."""
        groups = [(row, min(row + size, last)) for row in range(first, last, size)]
        values = array("d", (self._combined(a, b) for a, b in groups))
        self._seconds[first:last] = array("d", (sum(self._seconds[a:b]) for a, b in groups))
        self._times[first:last] = array("d", (self._times[b - 1] for _, b in groups))
        self._values[first:last] = values
        return len(groups)
