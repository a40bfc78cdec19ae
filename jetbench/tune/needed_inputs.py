"""Asks for real inputs before any model is loaded, where generated ones could prove nothing."""

import mmap
import os

from jetbench.errors import InputError
from jetbench.measure.settings import Settings
from jetbench.models import ModelFile
from jetbench.models.saved_model import GRAPH_FILES
from jetbench.tune.options import TuneOptions

# Names that a detector's file holds, in any format. CenterNet has no suppression.
_MARKS = (
    b"NonMaxSuppression",
    b"non_max_suppression",
    b"Detection_PostProcess",
    b"detection_boxes",
)


def require_telling_inputs(model: ModelFile, options: TuneOptions, settings: Settings) -> None:
    if settings.input:
        return
    if options.labels:
        raise InputError("--labels are the true answers for your inputs. Give those with --input.")
    has_own_check = options.comparison or options.score_threshold < TuneOptions().score_threshold
    graphs = [f for f in model.files() if f == model.path or os.path.basename(f) in GRAPH_FILES]
    if not has_own_check and any(map(_is_a_detectors, graphs)):
        raise InputError(
            f"{model.name} is a detector, and generated inputs show it nothing to detect, so they "
            "could not tell a right conversion from a broken one. Give --input a video or a folder "
            "of frames with objects in them; `jetbench watch --save-inputs` takes them from your "
            "program."
        )


def _is_a_detectors(path: str) -> bool:
    with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return any(content.find(mark) >= 0 for mark in _MARKS)
