"""A program's own account of its frames. Each is run as: PROGRAM VIDEO MODELS FRAMES RESULT."""

import collections
import json
import sys
import time

VIDEO, MODELS, FRAMES, RESULT = sys.argv[1], sys.argv[2], int(sys.argv[3]), sys.argv[4]

_seconds = collections.Counter()
_frames, _last = 0, time.perf_counter()


def lap(stage):
    global _last  # noqa: PLW0603
    now = time.perf_counter()
    _seconds[stage] += (now - _last) * (_frames > 0)  # The first frame is start-up.
    _last = now


def frames():
    global _frames  # noqa: PLW0603
    for _frames in range(FRAMES):  # noqa: B020
        yield _frames


def save(**more):
    stages = {stage: 1000 * seconds / _frames for stage, seconds in _seconds.items()}
    with open(RESULT, "w") as file:
        json.dump({"stages": stages, **more}, file)
