"""CPU cost of the sysfs source against jtop's, both at 10 Hz on the same simulated board."""

import json
import math
import statistics
import sys
import tempfile
from typing import List, Tuple

from tests.support.boards import make_board
from tests.support.jtop_board import VERSIONS, JtopBoard, Unavailable

PAIRS = 5
T_975 = 2.776  # Student's t for PAIRS - 1 degrees of freedom.
SECONDS = 4
TARGET = 0.1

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
print(json.dumps({"share": share, **monitor.describe()}))
"""


def run() -> List[Tuple[str, str, str]]:
    return [_compare(version) for version in VERSIONS]


def _compare(version: str) -> Tuple[str, str, str]:
    what, target = f"CPU of sysfs / jtop {version}, at 10 Hz", f"at most {TARGET}"
    try:
        with tempfile.TemporaryDirectory() as folder:
            board = make_board(folder, "orin-nano")
            with JtopBoard(board, version) as live:
                pairs = [(_share(live, "sysfs"), _share(live, "jtop")) for _ in range(PAIRS)]
    except Unavailable as reason:
        return what, f"not measured: {reason}", f"unresolved ({target})"
    logs = [math.log(ours / theirs) for ours, theirs in pairs]
    margin = T_975 * statistics.stdev(logs) / math.sqrt(PAIRS)
    low, ratio, high = (math.exp(statistics.mean(logs) + side * margin) for side in (-1, 0, 1))
    ours, theirs = map(statistics.mean, zip(*pairs))
    figure = f"{ratio:.3f} ({low:.3f} to {high:.3f}); {ours:.2%} against {theirs:.1%} of a core"
    verdict = "met" if high <= TARGET else "missed" if low > TARGET else "unresolved"
    return what, figure, f"{verdict} ({target})"


def _share(live: JtopBoard, source: str) -> float:
    done = live.run([sys.executable, "-c", _MEASURE, source, SECONDS])
    if done.returncode:
        raise RuntimeError(done.stderr)
    facts = json.loads(done.stdout)
    if facts["switches"]:
        raise Unavailable(f"{source} failed: {facts['switches'][0]['reason']}")
    return facts["share"]
