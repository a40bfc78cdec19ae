"""Reads the true answers for the user's inputs, into a file for worker/task/."""

import json
import os
import re
from typing import List, Optional

from jetbench.compat import Json
from jetbench.errors import InputError
from jetbench.measure.bench import Bench
from jetbench.models.pictures import is_video
from jetbench.record.files import JsonFile
from jetbench.tune.labels.classes import from_array, from_folders, from_table
from jetbench.tune.labels.coco import from_coco

_JSON = re.compile(r"^\s*[{[]", re.MULTILINE)
_HEAD = 1000  # Characters, which may start with a comment.
_FILE = JsonFile("file of labels", "Give those of a validation set.", most_mib=128)


def prepared_labels(path: Optional[str], bench: Bench) -> Optional[str]:
    """None if there are none. It also refuses a bad --input."""
    source = bench.settings.input
    if path and source and is_video(source):
        raise InputError("--labels cannot go with a video. Give --input its frames in a folder.")
    frames = bench.frames(source) if source else None
    files = frames.files if frames else None
    labels = _read(path, files) if path else from_folders(files or [])
    if labels is None:
        return None
    prepared = os.path.join(bench.new_folder(), "labels.json")
    with open(prepared, "w") as file:
        json.dump({**labels, "are_folders": not path}, file)
    return prepared


def _read(path: str, files: Optional[List[str]]) -> Json:
    content = _FILE.read_bytes(path)
    try:
        if content.startswith(b"\x93NUMPY"):
            return from_array(content, files)
        text = content.decode(json.detect_encoding(content))
        return from_coco(text, files) if _JSON.search(text[:_HEAD]) else from_table(text, files)
    except UnicodeError:
        fault = "it is neither a .npy file nor text in UTF-8; save it as CSV UTF-8"
    except ValueError as error:
        fault = str(error)
    raise InputError(f"Cannot use the labels {path}: {fault}.")
