"""Tells a model's format by its content, since names mislead: `.keras` is often H5."""

import os
from typing import Collection, Optional

from jetbench.errors import InputError
from jetbench.models import wire
from jetbench.models.damage import head_of, truncated
from jetbench.models.model_file import TUNED_MANIFEST, Format, ModelFile, listed
from jetbench.models.saved_model import GRAPH_FILES, recognise_folder

_SAVED_MODEL_GRAPH = 2
_NOT_MODELS = (
    ((".gz", ".tgz", ".tar", ".zip", ".xz"), "an archive. Unpack it, and give the model inside"),
    ((".ckpt", ".index", ".meta"), "part of a checkpoint. Export a SavedModel from it"),
    ((".pt", ".pth"), "a PyTorch file. Export it to ONNX"),
)


def recognise_among(path: str, formats: Collection[Format]) -> ModelFile:
    try:
        if os.path.isfile(os.path.join(path, TUNED_MANIFEST)):
            return _tuned_folder(path)
        if os.path.isdir(path):
            return recognise_folder(path, formats)
        if not os.path.exists(path):
            raise InputError(f"{path} does not exist. Check the path to the model.")
        if os.path.basename(path) in GRAPH_FILES:
            return recognise_folder(os.path.dirname(path) or ".", formats)
        return ModelFile(path, _file_format(path, formats))
    except OSError as error:
        raise InputError(f"Cannot read {error.filename or path}: {error.strerror}.") from error


def _tuned_folder(path: str) -> ModelFile:
    model = ModelFile(path, "tuned")
    if not (model.files() and os.path.isfile(os.path.join(path, "load.py"))):
        raise InputError(f"{path} lacks its model or its load.py. Copy the whole folder again.")
    return model


def _file_format(path: str, formats: Collection[Format]) -> str:
    head = head_of(path)
    for each in formats:
        if each.matches and each.matches(path, head):
            return each.name
    for endings, what in _NOT_MODELS:
        if path.lower().endswith(endings):
            raise InputError(f"{path} is {what}.")
    found = _protobuf_format(path, [each for each in formats if each.protobuf_field])
    if found is None:
        raise InputError(f"{path} is not a model that jetbench knows. Give {listed(formats)}.")
    return found


def _protobuf_format(path: str, formats: Collection[Format]) -> Optional[str]:
    endings = tuple(ending for each in formats for ending in each.endings)
    with open(path, "rb") as file:
        try:
            seen = {field[:2] for field in wire.fields(file, 0, os.path.getsize(path))}
        except wire.Malformed as error:
            if isinstance(error, wire.Truncated) and path.lower().endswith(endings):
                raise truncated(path) from error
            return None
    for each in formats:
        if (each.protobuf_field, wire.BYTES) in seen:
            return each.name
    if seen == {(1, wire.VARINT), (_SAVED_MODEL_GRAPH, wire.BYTES)}:
        raise InputError(
            f"{path} is the graph of a SavedModel. It must be named saved_model.pb, "
            "in a folder with its variables/."
        )
    return None
