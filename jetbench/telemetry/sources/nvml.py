"""GPU load from NVIDIA's management library: the only way on Thor and on a desktop."""

from jetbench.telemetry.sources.client import Client


class Nvml(Client):
    name = "nvml"
    package = "nvidia-ml-py"
    interval_s = 0.2  # The driver works the load out over a sixth of a second at best.
