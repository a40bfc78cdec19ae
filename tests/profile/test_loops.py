"""Frames from spans whose times are made up, so that every figure is known."""

import gc
import itertools
import tracemalloc

import pytest

from jetbench.profile.costs import costs_of_loop
from jetbench.profile.loops import Lane
from jetbench.profile.sources import Sources
from jetbench.profile.spans import Place, Site, Span


def at(line):
    return (Place("app.py", "<module>", line, 10 * line),)


def site(role, line, **more):
    return Site({"role": role, "stack": at(line), **more})


READ, SHOW, SLEEP = site("capture", 1), site("display", 8), site("sleep", 9)
GET, DETECT, CLASSIFY = site("handoff", 1), site("model", 3), site("model", 5)


def lane_of(*calls):
    """A call takes 10 ms, or (site, seconds); a number is a line that runs for 10 ms."""
    lane, now = Lane(), 100.0
    for call in itertools.chain(*calls):
        what, seconds = call if isinstance(call, tuple) else (call, 0.01)
        if isinstance(what, Site):
            lane.add_span(Span(what, 1, now, now + seconds, seconds, 0))
        else:
            lane.add_sample(now + seconds / 2, at(what), seconds)
        now += seconds
    return lane


def frames(count, calls):
    return (call for number in range(count) for call in calls(number))


@pytest.mark.parametrize(
    "calls, anchor",
    [
        (lambda n: [READ, DETECT, SHOW], READ),
        (lambda n: [READ, *[DETECT] * (n % 3 == 0)], READ),
        (lambda n: [READ, READ, READ, DETECT, SHOW], SHOW),
        (lambda n: [DETECT, *[CLASSIFY] * (n % 5)], DETECT),
        (lambda n: [GET, DETECT, *[CLASSIFY] * 3], DETECT),
        (lambda n: [DETECT, *[SHOW] * (n % 10 == 0)], DETECT),
        (lambda n: [*[SLEEP] * 4, DETECT], DETECT),
    ],
)
@pytest.mark.parametrize("count", [60, 3000])
def test_a_frame_is_counted_where_the_loop_turns(calls, anchor, count):
    loop = lane_of(frames(count, calls)).main_loop()
    assert loop.anchor is anchor and count - 3 <= loop.frames < count


def test_a_warm_up_loop_and_each_models_first_call_are_in_no_frame():
    warm_up = [site("capture", 20)] * 30 + [site("model", 21)] * 5

    def late_first_call(n):
        return [READ, (DETECT, 9 if n == 0 else 0.01), *[(CLASSIFY, 7)] * (n == 20)]

    loop = lane_of(warm_up, frames(50, late_first_call)).main_loop()
    assert (loop.frames, loop.seconds) == (47, pytest.approx(47 * 0.02))


def test_long_polling_for_the_first_frame_does_not_make_each_poll_a_frame():
    loop = lane_of([SLEEP] * 5000, frames(50, lambda n: [SLEEP] * 4 + [DETECT])).main_loop()
    assert (loop.anchor, loop.frames) == (DETECT, 48)


def test_the_longest_of_two_long_loops_is_the_programs():
    warm_up = [site("model", 21)] * 5000
    loop = lane_of(warm_up, frames(4000, lambda n: [READ, DETECT]), warm_up[:2500]).main_loop()
    assert loop.anchor is READ and loop.frames > 3000


def test_a_gap_is_shared_out_by_its_samples_and_by_the_side_of_the_model():
    lane = lane_of(frames(40, lambda n: [(2, 0.03), DETECT, (4, 0.02), (SLEEP, 0.005)]))
    loop, ms = lane.main_loop(), {}
    for cost in costs_of_loop(loop, Sources([], [at(3)], "/nowhere", "/nowhere")):
        ms[cost.stage] = ms.get(cost.stage, 0) + 1000 * cost.seconds / loop.frames
    assert ms == pytest.approx({"preprocess": 30, "model": 10, "postprocess": 20, "waiting": 5})


def test_memory_does_not_grow_with_the_frames():
    def kept_bytes(count):
        tracemalloc.start()
        lane = lane_of(frames(count, lambda n: [READ, 2, (DETECT, 0.01 + n % 97 / 1e4)]))
        gc.collect()
        size = tracemalloc.get_traced_memory()[0]
        tracemalloc.stop()
        assert lane.main_loop().frames == count - 2
        return size

    assert kept_bytes(30_000) < kept_bytes(10_000) + 200_000
