"""Samples from the jtop service, which runs as root and so can read every sensor."""

from typing import List

from jetbench.telemetry.sources.client import Client
from jetbench.telemetry.sources.source import Reading, SourceAbsent

_SOCKET = "/run/jtop.sock"


class Jtop(Client):
    name = "jtop"
    package = "jetson-stats"
    # A sample costs the service about 20 ms of CPU, so 10 Hz would take a fifth of a core.
    # The rails average over 0.43 s, so this rate still sees nearly all the energy.
    interval_s = 0.5

    def start(self) -> List[Reading]:
        if not self.root.live:
            raise SourceAbsent("the board is read from --root")
        if not self.root.exists(_SOCKET):
            raise SourceAbsent("no jtop service is running")
        return super().start()
