"""Makes one form of a model from another. See converters/."""

import importlib
import sys
from typing import Any, Dict

from ..channel import Channel


def run(arguments: Dict[str, Any], channel: Channel) -> None:
    sys.path += arguments["packages"]
    with channel.phase("import"):
        converter = importlib.import_module(f"..converters.{arguments['converter']}", __package__)
    with channel.phase("convert"):
        channel.report(form=converter.convert(arguments))
