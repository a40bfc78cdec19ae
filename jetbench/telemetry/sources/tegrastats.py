"""Samples from NVIDIA's tegrastats."""

import shutil
import time
from typing import List, Optional

from jetbench.telemetry.sources.child import Child
from jetbench.telemetry.sources.source import Reading, SourceAbsent
from jetbench.telemetry.sources.stream import Stream
from jetbench.telemetry.tegrastats_line import parse_line


class Tegrastats(Stream):
    name = "tegrastats"
    interval_s = 0.2

    def start(self) -> List[Reading]:
        if not self.root.live:
            raise SourceAbsent("the board is read from --root")
        command = shutil.which("tegrastats")
        if not command:
            raise SourceAbsent("there is no tegrastats command on PATH")
        return self.follow(Child([command, "--interval", str(round(self.interval_s * 1000))]))

    def parse(self, line: str) -> Optional[Reading]:
        sample = parse_line(line)
        return (time.monotonic(), sample) if sample else None

    def why_missing(self, metric: str) -> str:
        return "tegrastats does not print it here; without root it leaves out clocks and some rails"
