"""What telemetry costs on a simulated board: sysfs against jtop, and each against none."""

import json
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Callable, Iterator, List, Sequence, Tuple

from benchmarks.support.commands import headline
from benchmarks.support.pairs import Row, alternately, ratio_text, ratio_verdict
from benchmarks.support.slices import Sliced, in_slices
from tests.support.boards import make_board
from tests.support.cli import command_line
from tests.support.jtop_board import VERSIONS, JtopBoard, Unavailable
from tests.support.models import saved_models

CPU_PAIRS, P50_PAIRS = 3, 12
SECONDS, P50_S, SLICE_S = 3, 20, 0.05

_UNDER_A_SHELL = ("sh", "-c", '"$@"; exit', "sh")  # So that nsenter does not see it stop.
Sides = Sequence[Sequence[float]]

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
        yield (what, *_compare(version, _cpu_pcts, "% of a core", 0.1))
    for source, title in (("sysfs", "sysfs"), ("jtop", f"jtop {VERSIONS[0]}")):
        what = f"p50 of a small CNN, with {title} / with no telemetry"
        yield (what, *_compare(VERSIONS[0], partial(_p50s_ms, source), "ms", 1.03))


def _compare(
    version: str, measure: Callable[[JtopBoard], Sides], unit: str, most: float
) -> Tuple[str, str]:
    try:
        with tempfile.TemporaryDirectory() as folder:
            board = make_board(folder, "orin-nano")
            with JtopBoard(board, version) as live:
                sides = measure(live)
    except Unavailable as reason:
        return f"not measured: {reason}", f"unresolved (at most {most})"
    return ratio_text(*sides, unit), ratio_verdict(*sides, most)


def _cpu_pcts(live: JtopBoard) -> Sides:
    def cpu_pct(source: str) -> float:
        done = live.run([sys.executable, "-c", _MEASURE, source, SECONDS])
        if done.returncode:
            raise RuntimeError(done.stderr + done.stdout)
        return 100 * _unbroken(json.loads(done.stdout))["share"]

    return alternately(CPU_PAIRS, partial(cpu_pct, "sysfs"), partial(cpu_pct, "jtop"))


def _p50s_ms(source: str, live: JtopBoard) -> Sides:
    return list(zip(*(_p50s_in_slices(source, live, turn) for turn in range(P50_PAIRS))))


def _p50s_in_slices(source: str, live: JtopBoard, turn: int) -> List[float]:
    """jtop's service runs in the slices of the side that samples, and only in those."""
    with tempfile.TemporaryDirectory() as scratch:
        records, programs = [Path(scratch, name) for name in (source, "none")], []
        for saved, helpers in zip(records, ([live.service], [])):
            options = ["--runs", 1, "--duration", P50_S, "--no-trace", "--fail-on", "never"]
            options += ["--telemetry", saved.name, "--save", saved]
            argv = command_line("infer", saved_models() / "cnn", *options)
            program = Sliced(live.start([*_UNDER_A_SHELL, *argv], stderr=subprocess.PIPE), *helpers)
            programs.append(program.run_until(partial(program.has_a_worker, "time_model")))
        in_slices(programs, turn, lambda: SLICE_S)
        for each in programs:
            if each.process.wait():
                raise RuntimeError(each.process.stderr.read())
        return [headline(_unbroken(json.loads(r.read_text())))["latency_p50_ms"] for r in records]


def _unbroken(output: dict) -> dict:
    for switch in output["telemetry"]["switches"]:
        raise Unavailable(f"{switch['from']} failed: {switch['reason']}")
    return output
