"""Lists ONNX Runtime's providers."""

import importlib
import sys
from typing import Any, Dict

from ..channel import Channel


def run(arguments: Dict[str, Any], channel: Channel) -> None:
    sys.path += arguments["packages"]
    channel.report(providers=importlib.import_module("onnxruntime").get_available_providers())
