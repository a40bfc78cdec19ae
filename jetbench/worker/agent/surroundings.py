"""The calls around a model: cameras, displays, sleep and queues."""

import functools
import time
from typing import Any, Dict

from ..hooks.patching import Importer, Target, argument
from .spans import Call, Hook, Subject, timed

_OPENCV = ["cv2", "cv2.cv2"]
_JETSON_UTILS = ["jetson_utils_python"]
_WIDTH, _HEIGHT, _FPS, _FOURCC, _FRAME_COUNT = range(3, 8)  # OpenCV's CAP_PROP numbers.

_cpu_time = functools.partial(time.clock_gettime, time.CLOCK_THREAD_CPUTIME_ID)


def _camera(call: Call) -> Dict[str, Any]:
    """OpenCV prints a warning when it is asked for what its backend does not have."""
    capture = call.args[0]
    if not (capture.isOpened() and hasattr(capture, "getBackendName")):
        return {}
    backend = capture.getBackendName()
    is_usb = backend.startswith("V4L")
    fourcc = int(capture.get(_FOURCC)) % 2**32 if is_usb else 0
    camera = {
        "backend": backend,
        "is_live": is_usb or not capture.get(_FRAME_COUNT) > 0,
        "width": int(capture.get(_WIDTH)),
        "height": int(capture.get(_HEIGHT)),
        "fps": max(0, capture.get(_FPS)),
        "format": fourcc.to_bytes(4, "little").decode("ascii", "replace").strip("\0"),
    }
    return {"camera": camera}


def _asked_delay(call: Call) -> Subject:
    """waitKey(1) is where the window is drawn; a longer delay is a sleep."""
    return Subject(style="" if argument(call.args, call.kwargs, 0, "delay") == 1 else "pause")


def install(importer: Importer) -> None:
    for modules, names, hook in (
        (
            _OPENCV,
            ["VideoCapture.read", "VideoCapture.retrieve"],
            Hook("capture", describe=_camera, part_clock=_cpu_time),
        ),
        (_OPENCV, ["VideoCapture.grab"], Hook("grab", describe=_camera, part_clock=_cpu_time)),
        (_OPENCV, ["imread"], Hook("capture")),
        (_OPENCV, ["imshow", "VideoWriter.write"], Hook("display")),
        (_OPENCV, ["imwrite", "imencode"], Hook("output")),
        (_OPENCV, ["waitKey"], Hook("output", _asked_delay, part_clock=_cpu_time)),
        (
            _JETSON_UTILS,
            ["videoSource.Capture"],
            Hook("capture", lambda _: Subject(style="pause"), part_clock=_cpu_time),
        ),
        (_JETSON_UTILS, ["videoOutput.Render"], Hook("display")),
        (["time"], ["sleep"], Hook("sleep")),
        (["queue"], ["Queue.get"], Hook("handoff")),
        (["multiprocessing.queues"], ["Queue.get", "SimpleQueue.get"], Hook("handoff")),
        (["multiprocessing.queues"], ["Queue.put"], Hook("put")),
        (["multiprocessing.connection"], ["Connection.recv"], Hook("handoff")),
    ):
        importer.wrap(Target(modules, names), timed(hook))
