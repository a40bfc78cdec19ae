"""Looks at a model that failed to load, where the loader's own error would mislead."""

import contextlib
import importlib
import json
import re
import sys
import zipfile
from typing import Any, Dict, Iterator, Optional

from .channel import Channel
from .runtimes.base import BadInput

_DAMAGE = re.compile(
    "Read less bytes than requested|Read fewer bytes than requested|Checksum does not match"
    "|Cannot parse file|Error parsing message|Truncated message|Wire format was corrupt"
    "|Bad CRC|bad object header"
)
_UNKNOWN_CLASS = re.compile(
    r"(?:Unknown (?:layer|activation function|initializer|regularizer|constraint):"
    r"|Could not locate (?:class|function)) '?([\w>]+)"
)
_OTHER_GENERATIONS_CLASSES = {
    "Functional", "Sequential", "TFOpLambda", "SlicingOpLambda", "DTypePolicy",
}  # fmt: skip
_MISSING_VARIABLES = re.compile(r"variables\.(data|index).*No such file|TensorSliceReader")


@contextlib.contextmanager
def explained_load_failures(request: Dict[str, Any], channel: Channel) -> Iterator[None]:
    try:
        yield
    except BadInput:
        raise
    except Exception as error:
        path = request["shown_path"]
        damage = _DAMAGE.search(str(error)) or re.search(request["damage"] or "(?!)", str(error))
        if damage:
            raise BadInput(
                f"{path} is truncated or damaged ({damage.group()}). Copy or download it again."
            ) from error
        if _MISSING_VARIABLES.search(str(error)):
            raise BadInput(
                f"{path} lacks its weights. Copy the whole folder, with all of variables/."
            ) from error
        if request["runtime"] == "tf_keras":
            versions = keras_versions(request["path"], path)
            channel.report(keras_versions={**versions, "custom_class": _custom_class(str(error))})
        raise


def _custom_class(message: str) -> Optional[str]:
    """Keras says the same of its own classes, when another generation of it saved them."""
    unknown = _UNKNOWN_CLASS.search(message)
    if unknown is None or unknown.group(1) in _OTHER_GENERATIONS_CLASSES:
        return None
    name = unknown.group(1)
    return None if hasattr(sys.modules["tensorflow"].keras.layers, name) else name


def keras_versions(path: str, shown_path: str) -> Dict[str, Any]:
    keras = sys.modules["tensorflow"].keras
    package = sys.modules[keras.Model.__module__.split(".")[0]]
    versions = {"running": getattr(keras, "__version__", None) or package.__version__}
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            saved = json.loads(archive.read("metadata.json")).get("keras_version")
        return {**versions, "saved": saved}
    with importlib.import_module("h5py").File(path, "r") as file:
        if "model_config" not in file.attrs:
            raise BadInput(
                f"{shown_path} holds only weights, not a model. Build the model in code, "
                "call load_weights on this file, then model.save, and give that file."
            )
        saved = file.attrs.get("keras_version")
    return {**versions, "saved": saved.decode() if isinstance(saved, bytes) else saved}
