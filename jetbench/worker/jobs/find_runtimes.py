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
    for name, attribute in arguments["questions"].items():
        if importlib.util.find_spec(name):
            try:
                answer = getattr(importlib.import_module(name), attribute)
                channel.report(**{name: answer() if callable(answer) else answer})
            except Exception as error:
                channel.report(**{f"{name}_error": f"{type(error).__name__}: {error}"})
