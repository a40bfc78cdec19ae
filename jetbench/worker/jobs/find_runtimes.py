"""Finds which converters and runtimes this interpreter has, without importing any."""

import importlib.util
from typing import Any, Dict

from ..channel import Channel
from ..runtimes.gpu_identity import gpu_identity


def run(arguments: Dict[str, Any], channel: Channel) -> None:
    channel.report(own=[name for name in arguments["modules"] if importlib.util.find_spec(name)])
    channel.report(gpu=gpu_identity())
