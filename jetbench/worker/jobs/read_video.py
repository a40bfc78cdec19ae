"""Saves evenly spaced frames of a video as PNG files."""

import os
from typing import Any, Dict, Iterator

import cv2

from ..channel import Channel
from ..runtimes.base import BadInput

_FURTHEST_WALK = 100  # Frames. Beyond it, seeking is quicker than decoding.


def run(arguments: Dict[str, Any], channel: Channel) -> None:
    channel.report(opencv=cv2.__version__)
    number = 0
    for number, frame in enumerate(_frames(arguments["video"], arguments["most"]), 1):
        with open(os.path.join(arguments["folder"], f"{number}.png"), "wb") as file:
            file.write(cv2.imencode(".png", frame)[1].tobytes())
    if not number:
        raise BadInput("It is damaged or cut short, or this OpenCV lacks its codec.")


def _frames(path: str, most: int) -> Iterator[Any]:
    video = cv2.VideoCapture(path)
    count = int(video.get(cv2.CAP_PROP_FRAME_COUNT))
    can_seek = count > 0
    if not can_seek:  # A raw stream does not say how long it is.
        count = sum(iter(video.grab, False))
        video = cv2.VideoCapture(path)
    position = 0
    for wanted in sorted({step * count // most for step in range(most)}):
        if can_seek and wanted - position > _FURTHEST_WALK:
            video.set(cv2.CAP_PROP_POS_FRAMES, wanted)
            position = wanted
        is_there = all(video.grab() for _ in range(wanted + 1 - position))
        position = wanted + 1
        if not is_there:
            return
        yield video.retrieve()[1]
