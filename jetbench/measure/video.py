"""Takes frames from across a video, with the OpenCV of any Python at hand."""

import os
import sys

from jetbench.errors import InputError
from jetbench.launch import run_worker
from jetbench.measure.clock import Clock

MOST_STILLS = 150  # A fifth calibrate INT8, which leaves over 100 to judge it on.
_SYSTEM_PYTHON = "/usr/bin/python3"  # JetPack gives it OpenCV.
_TIMEOUT_S = 1800


def stills_of(video: str, python: str, folder: str, clock: Clock) -> str:
    """The folder, once the frames are in it."""
    arguments = {"video": os.path.abspath(video), "folder": folder, "most": MOST_STILLS}
    for each in filter(os.path.exists, dict.fromkeys([python, sys.executable, _SYSTEM_PYTHON])):
        trial = run_worker(
            each,
            "read_video",
            arguments,
            _TIMEOUT_S,
            on_tick=lambda _: clock.show("reading the video"),
        )
        if "opencv" in trial.reports:
            if trial.failure:
                raise InputError(f"Cannot read the video {video}. {trial.failure.message}")
            return folder
    raise InputError(
        f"Reading the video {video} needs OpenCV, which {python} lacks. Install it there, or give "
        "--input a folder of its frames."
    )
