"""Memory and time of `jetbench explain` on a 100 MB log, against a 10 MB one."""

import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import List, NamedTuple

from benchmarks.support.pairs import Row, alternately, ratio_text, ratio_verdict, verdict
from tests.support.cli import CHECKOUT, command_line

MB = 1_000_000
PAIRS = 5
MOST_MEMORY_MB = 100
MOST_TIME_RATIO = 10
_LAST_WORDS = "ImportError: libgomp.so.1: cannot allocate memory in static TLS block\n"

# A child's peak memory starts from its parent's, so a small process stands in between.
_MEASURE = """
import json, resource, subprocess, sys, time
start = time.perf_counter()
record = json.loads(subprocess.run(sys.argv[1:], stdout=subprocess.PIPE).stdout.decode())
seconds = time.perf_counter() - start
peak_mb = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e6
print(json.dumps([seconds, peak_mb, [finding["id"] for finding in record["findings"]]]))
"""


class Run(NamedTuple):
    seconds: float
    peak_mb: float


def run() -> List[Row]:
    with tempfile.TemporaryDirectory() as folder:
        small, large, one_line = (Path(folder, name) for name in ("small", "large", "one-line"))
        _write_log(small, 10 * MB, "\n")
        _write_log(large, 100 * MB, "\n")
        _write_log(one_line, 100 * MB, " ")
        larger, smaller = alternately(PAIRS, lambda: _explain(large), lambda: _explain(small))
        endless = _explain(one_line)
    seconds = [[each.seconds for each in side] for side in (larger, smaller)]
    return [
        _memory_row("100 MB log: peak memory", max(each.peak_mb for each in larger)),
        _memory_row("100 MB in one line: peak memory", endless.peak_mb),
        (
            "time, 100 MB / 10 MB",
            ratio_text(*seconds, "s"),
            ratio_verdict(*seconds, MOST_TIME_RATIO),
        ),
    ]


def _memory_row(what: str, peak_mb: float) -> Row:
    return (
        what,
        f"{peak_mb:.0f} MB",
        verdict(peak_mb < MOST_MEMORY_MB, f"under {MOST_MEMORY_MB} MB"),
    )


def _explain(log: Path) -> Run:
    command = [sys.executable, "-c", _MEASURE, *command_line("explain", "--json", log)]
    seconds, peak_mb, causes = json.loads(subprocess.check_output(command, cwd=str(CHECKOUT)))
    if "static-tls" not in causes:
        raise RuntimeError(f"explain missed the cause at the end of {log.name}: {causes}")
    return Run(seconds, peak_mb)


def _write_log(path: Path, size: int, line_end: str) -> None:
    """A service's log with device placement on. Its only fault is in the last line."""
    chance = random.Random(0)
    device = "/job:localhost/replica:0/task:0/device:GPU:0"
    messages = [
        f"eager/execute.cc:1445] Executing op {op} in device {device}"
        for op in ("Conv2D", "BiasAdd", "Relu", "MatMul", "ReadVariableOp", "_EagerConst")
    ] + ["cuda_gpu_executor.cc:1001] ARM64 does not support NUMA - returning NUMA node zero"]
    written = frame = 0
    with path.open("w") as log:
        while written < size:
            frame += 1
            stamp = f"2024-03-05 10:{frame // 6000 % 60:02}:{frame % 6000 / 100:09.6f}"
            written += log.write(
                f"{stamp}: I tensorflow/core/{chance.choice(messages)}{line_end}"
                f"frame {frame} ({chance.getrandbits(32):x}): {chance.randrange(9)} boxes{line_end}"
            )
        log.write(_LAST_WORDS)
