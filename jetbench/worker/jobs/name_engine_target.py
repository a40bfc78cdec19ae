"""Says which GPU and which TensorRT a loader's engines are built for here."""

import sys
from typing import Any, Dict

from ..channel import Channel
from ..runtimes.gpu_identity import gpu_identity
from ..startup import import_runtime


def run(arguments: Dict[str, Any], channel: Channel) -> None:
    sys.path += arguments["packages"]
    version = import_runtime(arguments["loader"]).Model.tensorrt_version()
    channel.report(target={"gpu": gpu_identity(), "tensorrt": version})
