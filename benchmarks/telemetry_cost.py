"""What telemetry costs on a simulated board: sysfs against jtop, and jtop against none."""

import json
import sys
import tempfile
from functools import partial
from typing import Callable, Iterator, Tuple

from benchmarks.support.pairs import Row, alternately, ratio_text, ratio_verdict
from tests.support.boards import make_board
from tests.support.cli import command_line
from tests.support.jtop_board import VERSIONS, JtopBoard, Unavailable
from tests.support.models import saved_models

CPU_PAIRS, P50_PAIRS = 3, 12
SECONDS = 3

Measure = Callable[[JtopBoard, str], float]

# Runs on the board, where /proc shows only jetbench, jtop's client and its service. All of
# their threads and finished children count.
_MEASURE = """
import glob, json, os, sys, time
from jetbench.board.opening import open_root
from jetbench.telemetry import Monitor
from jetbench.telemetry.sources import SOURCES

def cpu_seconds():
    total = time.process_time()
    for path in glob.glob("/proc/[0-9]*/stat") if source == "jtop" else []:
        try:
            pid, _, rest = open(path).read().partition(" ")
        except OSError:
            continue
        if int(pid) != os.getpid():
            ticks = rest.rpartition(")")[2].split()[11:15]
            total += sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")
    return total

source, seconds = sys.argv[1], float(sys.argv[2])
SOURCES[source].interval_s = 0.1
with Monitor(open_root(None), source) as monitor:
    before = cpu_seconds()
    time.sleep(seconds)
    share = (cpu_seconds() - before) / seconds
print(json.dumps({"share": share, "telemetry": monitor.describe()}))
"""


def run() -> Iterator[Row]:
    for version in VERSIONS:
        what = f"CPU at 10 Hz, sysfs / jtop {version}"
        yield (what, *_compare(version, _cpu_pct, ("sysfs", "jtop"), CPU_PAIRS, "% of a core", 0.1))
    what = f"p50 of a small CNN, with jtop {VERSIONS[0]} / with no telemetry"
    yield (what, *_compare(VERSIONS[0], _p50_ms, ("jtop", "none"), P50_PAIRS, "ms", 1.03))


def _compare(
    version: str, measure: Measure, sources: Tuple[str, str], pairs: int, unit: str, most: float
) -> Tuple[str, str]:
    try:
        with tempfile.TemporaryDirectory() as folder:
            board = make_board(folder, "orin-nano")
            with JtopBoard(board, version) as live:
                sides = alternately(pairs, *(partial(measure, live, source) for source in sources))
    except Unavailable as reason:
        return f"not measured: {reason}", f"unresolved (at most {most})"
    return ratio_text(*sides, unit), ratio_verdict(*sides, most)


def _cpu_pct(live: JtopBoard, source: str) -> float:
    return 100 * _output(live, [sys.executable, "-c", _MEASURE, source, SECONDS])["share"]


def _p50_ms(live: JtopBoard, source: str) -> float:
    options = ["--runs", 1, "--duration", SECONDS, "--no-trace", "--json", "--fail-on", "never"]
    argv = command_line("infer", saved_models() / "cnn", "--telemetry", source, *options)
    return _output(live, argv)["results"][0]["metrics"]["latency_p50_ms"]["value"]


def _output(live: JtopBoard, argv: list) -> dict:
    done = live.run(argv)
    if done.returncode:
        raise RuntimeError(done.stderr + done.stdout)
    output = json.loads(done.stdout)
    for switch in output["telemetry"]["switches"]:
        raise Unavailable(f"{switch['from']} failed: {switch['reason']}")
    return output
