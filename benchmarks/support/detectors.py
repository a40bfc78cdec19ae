"""Exports of the Object Detection API, and labelled frames for them, kept between runs."""

import hashlib
import json
import subprocess
from pathlib import Path
from typing import Any, Dict, List

import numpy as np
from PIL import Image

from benchmarks.support.commands import output_of, start
from benchmarks.support.shapes import COLOURS, scene
from benchmarks.support.stacks import python_of
from tests.support.models import cached
from tests.support.outside_models import photographs

_EXPORTERS = (
    "tf-models-research-object-detection==2.8.0.post1", "tf-models-official==2.5.0",
    "tf-slim==1.1.0", "dataclasses==0.8", "gin-config==0.5.0",
)  # fmt: skip
_SOURCES = ("export_detector.py", "detector_configs.py", "shapes.py")
_KEY = hashlib.sha256(b"".join(Path(__file__).with_name(n).read_bytes() for n in _SOURCES))
_FRAME_SIZES = ((480, 640), (360, 400))
_FRAMES = 40


def exported(name: str) -> Path:
    """The SavedModel of one of detector_configs.py's."""
    python = python_of("jp4")
    install = [python, "-m", "pip", "install", "--quiet", "--no-deps", *_EXPORTERS, "--target"]
    api = cached("detection-api", lambda to: subprocess.run([*install, str(to)], check=True))

    def export(folder: Path) -> None:
        command = [python, "-m", "benchmarks.support.export_detector", name, str(folder / "export")]
        output_of(start(command, PYTHONPATH=str(api)))

    return cached(f"{name}-{_KEY.hexdigest()[:12]}", export) / "export" / "saved_model"


def scenes() -> Path:
    """Frames of two sizes, with their boxes in labels.json."""
    return cached(f"scenes-{_KEY.hexdigest()[:12]}", _draw_scenes)


def people() -> Path:
    def link(folder: Path) -> None:
        for path in photographs():
            (folder / path.name).symlink_to(path)

    return cached("people", link)


def _draw_scenes(folder: Path) -> None:
    random = np.random.RandomState(1)
    images: List[Dict[str, Any]] = []
    annotations = []
    for number in range(_FRAMES):
        height, width = _FRAME_SIZES[number % 2]
        pixels, boxes, classes = scene(random, height, width)
        Image.fromarray(pixels).save(folder / f"{number}.png")
        images.append(
            {"id": number, "file_name": f"{number}.png", "width": width, "height": height}
        )
        for (top, left, bottom, right), label in zip(boxes * ([height, width] * 2), classes):
            box = [left, top, right - left, bottom - top]
            annotations.append({"image_id": number, "category_id": int(label) + 1, "bbox": box})
    categories = [{"id": number + 1} for number in range(len(COLOURS))]
    labels = {"images": images, "annotations": annotations, "categories": categories}
    (folder / "labels.json").write_text(json.dumps(labels))
