"""jetbench's figures against a bare script's and MLPerf LoadGen's, and its own memory.

What the default telemetry does to p50 on a board is in telemetry_cost.py.
"""

import concurrent.futures
import contextlib
import json
import re
import subprocess
import tempfile
from pathlib import Path
from typing import Dict, Iterator, List, Tuple

import psutil

from benchmarks.support.commands import headline, jetbench_command, output_of, start
from benchmarks.support.models import mobilenet
from benchmarks.support.pairs import Row, alternately, ratio_text, ratio_verdict, verdict
from benchmarks.support.stacks import python_of
from tests.support.models import CACHE

STACK = "jp5"  # The oldest that LoadGen has a wheel for.
LOADGEN = "mlcommons-loadgen==6.0.14"
PAIRS = 10
CALLS_S = 5
LEAST_RATIO, MOST_RATIO = 0.95, 1.05
MOST_MEMORY_MB = 50
_LOOK_EVERY_S = 0.5
_BARE_SCRIPT = Path(__file__).parent / "support" / "bare_timing.py"
_REFERENCES = {
    "load_s": "a bare script",
    "latency_p50_ms": "a bare script",
    "latency_p90_ms": "LoadGen's single stream",
}

Figures = Dict[str, float]


def run() -> Iterator[Row]:
    model, loadgen = mobilenet(STACK)["saved_model"], _loadgen_folder()
    ours, theirs = alternately(
        PAIRS, lambda: _by_jetbench(model), lambda: _by_script(model, loadgen)
    )
    for metric, reference in _REFERENCES.items():
        what = f"{metric}, jetbench / {reference}, MobileNetV2 on {STACK}"
        if not all(metric in figures for figures in ours):
            yield what, f"not measured: too few calls in {CALLS_S} s", "unresolved"
            continue
        sides = [[figures[metric] for figures in side] for side in (ours, theirs)]
        figure = ratio_text(*sides, metric.rpartition("_")[2])
        yield what, figure, ratio_verdict(*sides, MOST_RATIO, LEAST_RATIO)
    peak_mb = max(figures["main_mb"] for figures in ours)
    yield (
        "peak memory of the main process while a worker runs",
        f"{peak_mb:.1f} MB, the most of {PAIRS} runs",
        verdict(peak_mb < MOST_MEMORY_MB, f"under {MOST_MEMORY_MB} MB"),
    )


def _by_jetbench(model: Path) -> Figures:
    options = ["--runs", 1, "--duration", CALLS_S, "--no-trace", "--json"]
    output, peaks_mb = _watched(jetbench_command(STACK, "infer", model, *options))
    return {**headline(json.loads(output)), "main_mb": max(peaks_mb)}


def _by_script(model: Path, loadgen: Path) -> Figures:
    arguments = map(str, (_BARE_SCRIPT, model, CALLS_S, loadgen))
    output, _ = _watched([python_of(STACK), "-I", *arguments])  # Alike, for the same disturbance.
    return json.loads(output.splitlines()[-1])


def _watched(command: List[str]) -> Tuple[str, List[float]]:
    """Its output, and its peak memory so far at each look that found it with a child."""
    process, peaks_mb = start(command), []
    with concurrent.futures.ThreadPoolExecutor(1) as pool, contextlib.ExitStack() as leaving:
        leaving.callback(process.terminate)  # On Ctrl-C, the pool would wait for it.
        output = pool.submit(output_of, process)
        while concurrent.futures.wait([output], _LOOK_EVERY_S).not_done:
            with contextlib.suppress(OSError, psutil.NoSuchProcess):
                status = Path(f"/proc/{process.pid}/status").read_text()
                if psutil.Process(process.pid).children():
                    peaks_kib = re.findall(r"VmHWM:\s*(\d+)", status)
                    peaks_mb += [int(kib) * 1024 / 1e6 for kib in peaks_kib]
    return output.result(), peaks_mb


def _loadgen_folder() -> Path:
    """Beside the stack, not in it."""
    folder = CACHE / f"{LOADGEN.replace('==', '-')}-{STACK}"
    if not folder.exists():
        with tempfile.TemporaryDirectory(dir=str(CACHE)) as scratch:
            draft = Path(scratch, "draft")
            install = [python_of(STACK), "-m", "pip", "install", "--no-deps", "--only-binary=:all:"]
            subprocess.run([*install, "--quiet", "--target", str(draft), LOADGEN], check=True)
            draft.rename(folder)
    return folder
