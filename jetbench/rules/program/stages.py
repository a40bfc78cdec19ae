"""The work around the model. docs/advice.md has the sources of the cures."""

from typing import Optional

from jetbench.causes import catalogue, finding
from jetbench.record import Holds, Record, number, quantity
from jetbench.record.frames import frame_ms, lines_of, place_text, share, stage_ms
from jetbench.record.types.profile import Camera
from jetbench.rules.program.costs import cost_text, costing
from jetbench.rules.registry import Outcome, is_jetson, rule
from jetbench.rules.stack.commands import code

_COSTLY_SHARE = 0.3
_COSTLY_MS = 5  # Less is a seventh of a camera's 33 ms, whatever its share.
_LISTED_LINES = 3
_LISTED_SHARE = 0.1  # Of the stage.
_SLOW_CAMERA_FPS = 16
_BGR = (
    '    " ! nvvidconv ! video/x-raw,format=BGRx,width=640,height=360"',
    '    " ! videoconvert ! video/x-raw,format=BGR ! appsink{}",',
    "    cv2.CAP_GSTREAMER)",
)
_NEEDS_GSTREAMER = "This needs JetPack's own OpenCV: the one from pip has no GStreamer."


def _stage(record: Record, stage: str, cause_id: str, fix: Optional[str] = None) -> Outcome:
    profile = record.details["profile"]
    ms = stage_ms(profile, stage)
    if ms < _COSTLY_MS or share(profile, ms) < _COSTLY_SHARE:
        return f"{stage} takes {cost_text(record, ms)}"
    lines = [
        f"{quantity('_ms', line['ms_per_frame'])} at {place_text(line)}"
        + (f", in {line['thread']}, which the frames wait for." if "thread" in line else ".")
        for line in lines_of(profile, stage)[:_LISTED_LINES]
        if line["ms_per_frame"] >= _LISTED_SHARE * ms
    ]
    evidence = "\n".join([f"It takes {cost_text(record, ms)}.", *lines])
    return costing(record, cause_id, ms, evidence, fix, "warning")


@rule("app-preprocessing", Holds.PROFILE)
def preprocessing_is_light(record: Record) -> Outcome:
    """Preparing the model's input is a small part of a frame."""
    return _stage(record, "preprocess", "app-preprocessing")


@rule("app-postprocessing", Holds.PROFILE)
def postprocessing_is_light(record: Record) -> Outcome:
    """Reading the model's output is a small part of a frame."""
    return _stage(record, "postprocess", "app-postprocessing")


@rule("app-output", Holds.PROFILE)
def output_is_light(record: Record) -> Outcome:
    """Drawing, showing and sending are a small part of a frame."""
    fix = catalogue()["app-output"].fix
    if "Orin Nano" in record.board.get("name", ""):
        fix += "\nThis board has no video encoder: recording 1080p takes one or two CPU cores."
    return _stage(record, "output", "app-output", fix)


@rule("app-capture", Holds.PROFILE)
def capture_is_light(record: Record) -> Outcome:
    """Getting a frame is a small part of it, and a USB camera is not held back by its format."""
    profile = record.details["profile"]
    camera, fps = profile.get("camera"), 1000 / frame_ms(profile)
    if camera and camera["format"] == "YUYV" and profile["keeps_up"] and fps < _SLOW_CAMERA_FPS:
        return finding(
            "app-capture",
            f"The program waits for its camera, which sends {camera['width']}x{camera['height']} "
            f"uncompressed (YUYV) at {number(fps)} frames a second.",
            severity="info",
            fix="Many cameras are faster in MJPG, which the CPU then decodes. "
            "`v4l2-ctl --list-formats-ext` lists the rates of yours.\n"
            + code(
                "cap = cv2.VideoCapture(0, cv2.CAP_V4L2)",
                'cap.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter_fourcc(*"MJPG"))',
            ),
        )
    fix = _in_hardware(camera) if camera and is_jetson(record) else None
    return _stage(record, "capture", "app-capture", fix)


def _in_hardware(camera: Camera) -> Optional[str]:
    if camera["backend"].startswith("V4L"):
        return None
    if not camera["is_live"]:
        what, source = "an H.264 file in MP4", "filesrc location=video.mp4 ! qtdemux ! h264parse"
    elif camera["backend"] == "GSTREAMER":
        what, source = "a CSI camera", "nvarguscamerasrc ! video/x-raw(memory:NVMM)"
    else:
        what, source = (
            "H.264 over RTSP",
            "rtspsrc location=rtsp://CAMERA ! rtph264depay ! h264parse",
        )
    source += " ! nvv4l2decoder" * source.endswith("parse")
    pipeline = code("cap = cv2.VideoCapture(", f'    "{source}"', *_BGR)
    return (
        f"Let the Jetson's hardware decode and shrink each frame. For {what}:\n"
        f"{pipeline.format(' drop=true' * camera['is_live'])}\n{_NEEDS_GSTREAMER}"
    )
