"""What telemetry costs on a simulated board: sysfs against jtop, and jtop against none."""

import json
import math
import statistics
import sys
import tempfile
from typing import Callable, List, Tuple

from tests.support.boards import make_board
from tests.support.cli import command_line
from tests.support.jtop_board import VERSIONS, JtopBoard, Unavailable
from tests.support.models import saved_models

PAIRS = 5
T_975 = 2.776  # Student's t for PAIRS - 1 degrees of freedom.
SECONDS = 4

Row = Tuple[str, str, str]
Measure = Callable[[JtopBoard, str], float]

# Runs on the board, where /proc shows only jetbench, jtop's client and its service. All of
# their threads and finished children count.
_MEASURE = """
import glob, json, os, sys, time
from jetbench.board.root import open_root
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


def run() -> List[Row]:
    rows = [
        _compare("CPU at 10 Hz, % of a core", version, _cpu_pct, "sysfs", "jtop", 0.1)
        for version in VERSIONS
    ]
    return [*rows, _compare("p50 in ms", VERSIONS[0], _p50_ms, "jtop", "none", 1.03)]


def _compare(what: str, version: str, measure: Measure, a: str, b: str, most: float) -> Row:
    what, target = f"{what}: {a} / {b}, with jtop {version}", f"at most {most}"
    try:
        with tempfile.TemporaryDirectory() as folder:
            board = make_board(folder, "orin-nano")
            with JtopBoard(board, version) as live:
                pairs = [(measure(live, a), measure(live, b)) for _ in range(PAIRS)]
    except Unavailable as reason:
        return what, f"not measured: {reason}", f"unresolved ({target})"
    logs = [math.log(first / second) for first, second in pairs]
    margin = T_975 * statistics.stdev(logs) / math.sqrt(PAIRS)
    low, ratio, high = (math.exp(statistics.mean(logs) + side * margin) for side in (-1, 0, 1))
    first, second = map(statistics.mean, zip(*pairs))
    figure = f"{ratio:.3f} ({low:.3f} to {high:.3f}); {first:.3g} against {second:.3g}"
    verdict = "met" if high <= most else "missed" if low > most else "unresolved"
    return what, figure, f"{verdict} ({target})"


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
