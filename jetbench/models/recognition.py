"""Tells a model's format by its content, since names mislead: `.keras` is often H5."""

import os
import struct
import zipfile
from typing import Optional

from jetbench.errors import InputError
from jetbench.models import wire
from jetbench.models.damage import head_of, truncated
from jetbench.models.model_file import TUNED_MANIFEST, ModelFile
from jetbench.models.saved_model import GRAPH_FILES, recognise_folder

_H5_MAGIC = b"\x89HDF\r\n\x1a\n"
_H5_SIZE_OFFSETS = {0: 40, 1: 44, 2: 28, 3: 28}  # By superblock version.
_ONNX_GRAPH = 7
_SAVED_MODEL_GRAPH = 2
_NOT_MODELS = (
    ((".gz", ".tgz", ".tar", ".zip", ".xz"), "an archive. Unpack it, and give the model inside"),
    ((".ckpt", ".index", ".meta"), "part of a checkpoint. Export a SavedModel from it"),
    ((".pt", ".pth"), "a PyTorch file. Export it to ONNX"),
    ((".engine", ".plan", ".trt"), "a TensorRT engine. Give the model that it was built from"),
)


def recognise(path: str) -> ModelFile:
    try:
        if os.path.isfile(os.path.join(path, TUNED_MANIFEST)):
            return _tuned_folder(path)
        if os.path.isdir(path):
            return recognise_folder(path)
        if not os.path.exists(path):
            raise InputError(f"{path} does not exist. Check the path to the model.")
        if os.path.basename(path) in GRAPH_FILES:
            return recognise_folder(os.path.dirname(path) or ".")
        return ModelFile(path, _file_format(path))
    except OSError as error:
        raise InputError(f"Cannot read {error.filename or path}: {error.strerror}.") from error


def _tuned_folder(path: str) -> ModelFile:
    model = ModelFile(path, "tuned")
    if not (model.files() and os.path.isfile(os.path.join(path, "load.py"))):
        raise InputError(f"{path} lacks its model or its load.py. Copy the whole folder again.")
    return model


def _file_format(path: str) -> str:
    head = head_of(path)
    if head.startswith(_H5_MAGIC):
        _check_h5_size(path, head)
        return "h5"
    if head[4:8] == b"TFL3":
        return "tflite"
    if head.startswith(b"PK") and _is_keras_archive(path):
        return "keras"
    for endings, what in _NOT_MODELS:
        if path.lower().endswith(endings):
            raise InputError(f"{path} is {what}.")
    found = _protobuf_format(path)
    if found is None:
        raise InputError(
            f"{path} is not a model that jetbench knows. Give a SavedModel folder, "
            "or an H5, .keras, frozen .pb, .tflite or .onnx file."
        )
    return found


def _check_h5_size(path: str, head: bytes) -> None:
    try:
        offset = _H5_SIZE_OFFSETS[head[len(_H5_MAGIC)]]
        (declared,) = struct.unpack_from("<Q", head, offset)
    except (LookupError, struct.error) as error:
        raise truncated(path) from error
    if os.path.getsize(path) < declared:
        raise truncated(path)


def _is_keras_archive(path: str) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return {"config.json", "metadata.json"} <= set(archive.namelist())
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise truncated(path) from error


def _protobuf_format(path: str) -> Optional[str]:
    with open(path, "rb") as file:
        try:
            seen = {field[:2] for field in wire.fields(file, 0, os.path.getsize(path))}
        except wire.Malformed as error:
            if isinstance(error, wire.Truncated) and path.lower().endswith((".pb", ".onnx")):
                raise truncated(path) from error
            return None
    if (1, wire.BYTES) in seen:  # Its nodes.
        return "graph_def"
    if (_ONNX_GRAPH, wire.BYTES) in seen:
        return "onnx"
    if seen == {(1, wire.VARINT), (_SAVED_MODEL_GRAPH, wire.BYTES)}:
        raise InputError(
            f"{path} is the graph of a SavedModel. It must be named saved_model.pb, "
            "in a folder with its variables/."
        )
    return None
