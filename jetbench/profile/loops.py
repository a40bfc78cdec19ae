"""Sums a thread's spans and samples over the frames of its loop, in bounded memory."""

import collections
import math
from typing import Counter, Deque, Dict, List, NamedTuple, Optional, Set, Tuple

from jetbench.profile.anchor import choose_anchor, shows_frames
from jetbench.profile.spans import Role, Site, Span, Stack
from jetbench.telemetry.series import Series

Samples = Dict[Stack, float]  # Seconds.

_MOST_STEPS = 2000  # Held back to choose the anchor from.
_MOST_RECENT_SAMPLES = 4000
_MOST_STACKS = 1000  # For one gap.
_BINS_PER_E = 500  # So a percentile is within 0.1%.


class Step(NamedTuple):
    before: Optional[Span]
    samples: Samples  # Of the gap between the two.
    span: Span


class Gap:
    """The time between two calls. It is exact, and the samples say what it went to."""

    def __init__(self) -> None:
        self.seconds = 0.0
        self.samples: Samples = {}


class Calls:
    def __init__(self) -> None:
        self.count = self.traces = 0
        self.seconds = self.part_s = self.tracing_s = self.part_squares = self.saving_s = 0.0

    def add(self, span: Span) -> None:
        self.count += 1
        self.seconds += span.end - span.start
        self.part_s += span.part
        self.part_squares += span.part**2
        self.traces += span.tracing > 0
        self.tracing_s += span.tracing
        self.saving_s += span.saving


class Loop:
    """A frame runs from one call of the anchor to the next."""

    def __init__(self, anchor: Site) -> None:
        self.anchor = anchor
        self.frames = 0
        self.seconds = self.start = self.end = 0.0
        self.gaps: Dict[Tuple[Site, Site], Gap] = collections.defaultdict(Gap)
        self.calls: Dict[Site, Calls] = collections.defaultdict(Calls)
        self.bins: Counter[int] = collections.Counter()
        self.rate = Series(keeps_peak=False)

    def add_frame(self, steps: List[Step]) -> None:
        """The last step is the next frame's call of the anchor."""
        start, end = steps[0].span.start, steps[-1].span.start
        for before, samples, span in steps[1:]:
            assert before
            self.calls[before.site].add(before)
            gap = self.gaps[before.site, span.site]
            gap.seconds += span.start - before.resumed
            for stack, seconds in samples.items():
                _add_sample(gap.samples, stack, seconds)
        self.start, self.end = self.start or start, end
        self.frames += 1
        self.seconds += end - start
        self.bins[round(math.log(end - start) * _BINS_PER_E)] += 1
        self.rate.add(end, 1 / (end - start), end - start)

    @property
    def rank(self) -> Tuple[bool, bool, float]:
        """The program's own loop ranks highest."""
        has_model = any(site.role is Role.MODEL for site in self.calls)
        return has_model, any(map(shows_frames, self.calls)), self.seconds


def seconds_of_bin(number: int) -> float:
    return math.exp(number / _BINS_PER_E)


def _add_sample(samples: Samples, stack: Stack, seconds: float) -> None:
    if stack in samples or len(samples) < _MOST_STACKS:
        samples[stack] = samples.get(stack, 0) + seconds


class Lane:
    """One thread. Its spans are held back until there are enough to show its loop."""

    def __init__(self) -> None:
        self.cpu_share = Series(keeps_peak=False)  # Only while it makes no timed call.
        self._cpu_read: Optional[Tuple[float, float]] = None
        self._loop: Optional[Loop] = None
        self._best: Optional[Loop] = None
        self._steps: List[Step] = []
        self._last: Optional[Span] = None
        # A span may yet prove to cover these.
        self._recent: Deque[Tuple[float, Stack, float]] = collections.deque()
        self._older: Samples = {}
        self._called: Set[Site] = set()
        self._start_ups: Set[float] = set()  # When each model's first call began.

    def add_sample(self, moment: float, stack: Stack, seconds: float, late_s: float = 0) -> None:
        """A sample comes late when all cores are busy. It shares that time with the one before."""
        if self._recent:
            taken, before, weight = self._recent[-1]
            self._recent[-1] = taken, before, weight + late_s / 2
        self._recent.append((moment, stack, seconds + late_s / 2))
        if len(self._recent) > _MOST_RECENT_SAMPLES:
            self._older = self._samples_until(self._recent[_MOST_RECENT_SAMPLES // 2][0])

    def is_quiet_since(self, moment: float) -> bool:
        return self._last is None or self._last.end < moment

    def add_cpu_time(self, moment: float, seconds: float) -> None:
        if self._cpu_read:
            interval_s, used_s = moment - self._cpu_read[0], seconds - self._cpu_read[1]
            self.cpu_share.add(moment, max(0, used_s) / interval_s, interval_s)
        self._cpu_read = moment, seconds

    def forget_samples_before(self, moment: float) -> None:
        self._samples_until(moment)

    def loose_samples(self) -> Samples:
        """Since its last span; for a thread that has none, all."""
        return self._samples_until(math.inf)

    def _samples_until(self, moment: float) -> Samples:
        samples, self._older = self._older, {}
        while self._recent and self._recent[0][0] < moment:
            _add_sample(samples, *self._recent.popleft()[1:])
        return samples

    def add_span(self, span: Span) -> None:
        samples = self._samples_until(span.start)
        self.forget_samples_before(span.resumed)
        if span.site.role is Role.MODEL and span.site not in self._called:
            if self._loop and not (self._called or shows_frames(self._loop.anchor)):
                self._loop = self._best = None  # It was only polling for the first frame.
            self._called.add(span.site)
            self._start_ups.add(span.start)
        self._add_step(Step(self._last, samples, span))
        self._last = span
        if len(self._steps) > _MOST_STEPS:
            self._find_loop()
            del self._steps[: -_MOST_STEPS // 2]

    def lose_track(self) -> None:
        """Spans were lost, so the frame at hand cannot be trusted."""
        self._find_loop()
        self._steps = []

    def _add_step(self, step: Step) -> None:
        steps, loop = self._steps, self._loop
        steps.append(step)
        if loop and step.span.site is loop.anchor:
            is_whole = steps[0].span.site is loop.anchor and steps[0].span.start < step.span.start
            if is_whole and not any(each.span.start in self._start_ups for each in steps[:-1]):
                loop.add_frame(steps)
            self._steps = [step]

    def _find_loop(self) -> None:
        anchor = choose_anchor([step.span for step in self._steps])
        if anchor is None or (self._loop and anchor is self._loop.anchor):
            return
        self._best = self._better()
        is_again = self._best and self._best.anchor is anchor
        self._loop = self._best if is_again else Loop(anchor)
        steps, self._steps = self._steps, []
        for step in steps:
            self._add_step(step)

    def _better(self) -> Optional[Loop]:
        loops = [loop for loop in (self._best, self._loop) if loop and loop.frames]
        return max(loops, key=lambda loop: loop.rank, default=None)

    def main_loop(self) -> Optional[Loop]:
        """For when the thread has ended."""
        self._find_loop()
        return self._better()
