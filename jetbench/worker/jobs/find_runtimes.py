"""Finds which converters and runtimes this interpreter has, without importing TensorFlow."""

import importlib
import importlib.util
import sys
from typing import Any, Dict

from ..channel import Channel
from ..runtimes.gpu_identity import gpu_identity


def run(arguments: Dict[str, Any], channel: Channel) -> None:
    own = [name for name in arguments["modules"] if importlib.util.find_spec(name)]
    channel.report(own=own, gpu=gpu_identity())
    sys.path += arguments["folders"]
    # One at a time, so that a package that crashes on import leaves the others' answers.
    for name, ask in (
        ("onnxruntime", lambda module: module.get_available_providers()),
        ("tensorrt", lambda module: module.__version__),
    ):
        if importlib.util.find_spec(name):
            try:
                channel.report(**{name: ask(importlib.import_module(name))})
            except Exception as error:
                channel.report(**{f"{name}_error": f"{type(error).__name__}: {error}"})
