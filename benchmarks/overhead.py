"""jetbench's figures against a bare script's and MLPerf LoadGen's, and its own memory.

The three run as they are, in slices of time. What telemetry costs is in telemetry_cost.py.
"""

import json
import re
import subprocess
import tempfile
from pathlib import Path
from typing import Iterator, List, Tuple

from benchmarks.support.commands import Figures, headline, jetbench_command, output_of, start
from benchmarks.support.models import mobilenet
from benchmarks.support.pairs import Row, ratio_text, ratio_verdict, verdict
from benchmarks.support.slices import Sliced, in_slices
from benchmarks.support.stacks import python_of
from jetbench.record.reading import read_record
from tests.support.models import CACHE

STACK = "jp5"  # The oldest that LoadGen has a wheel for.
LOADGEN = "mlcommons-loadgen==6.0.14"
ROUNDS = 18
CALLS_S = 75  # On the wall, of which each has a third.
# A call across the end of a slice is a long one on every side. They must be well under a tenth.
LOADING_SLICE_S, CALLING_SLICE_S = 0.04, 0.5
MOST_MEMORY_MB = 50
_BARE_SCRIPT = Path(__file__).parent / "support" / "bare_timing.py"
_REFERENCES = {
    "load_s": ("a bare script", 0.05),
    "latency_p50_ms": ("a bare script", 0.03),
    "latency_p90_ms": ("LoadGen's single stream", 0.05),
}


def run() -> Iterator[Row]:
    model, loadgen = mobilenet(STACK)["saved_model"], _loadgen_folder()
    ours, theirs = zip(*(_round(model, loadgen, turn) for turn in range(ROUNDS)))
    for metric, (reference, most) in _REFERENCES.items():
        what = f"{metric}, jetbench / {reference}, MobileNetV2 on {STACK}"
        sides = [[figures[metric] for figures in side] for side in (ours, theirs)]
        figure = ratio_text(*sides, metric.rpartition("_")[2])
        yield what, figure, ratio_verdict(*sides, 1 + most, 1 - most)
    peak_mb = max(figures["main_mb"] for figures in ours)
    yield (
        "peak memory of the main process while a worker runs",
        f"{peak_mb:.1f} MB, the most of {ROUNDS} runs",
        verdict(peak_mb < MOST_MEMORY_MB, f"under {MOST_MEMORY_MB} MB"),
    )


def _round(model: Path, loadgen: Path, turn: int) -> Tuple[Figures, Figures]:
    with tempfile.TemporaryDirectory() as scratch:
        mark, saved, peaks_mb = Path(scratch, "warm"), Path(scratch, "record.json"), []
        options = ["--runs", 1, "--duration", CALLS_S, "--no-trace", "--save", saved]
        jetbench = Sliced(start(jetbench_command(STACK, "infer", model, *options)))
        programs = [jetbench.run_until(lambda: jetbench.has_a_worker("time_model"))]
        for more in ([], [loadgen]):
            words = [python_of(STACK), "-I", _BARE_SCRIPT, model, CALLS_S, mark, *more]
            programs.append(Sliced(start(list(map(str, words)))).run_until(lambda: True))

        def slice_s() -> float:
            if jetbench.has_a_worker("time_model"):
                peaks_mb.extend(_peak_mb(jetbench.process.pid))
            return CALLING_SLICE_S if mark.exists() else LOADING_SLICE_S

        in_slices(programs, turn, slice_s)
        _, *lasts = (output_of(each.process).splitlines()[-1] for each in programs)
        ours = {**headline(read_record(saved).to_dict()), "main_mb": max(peaks_mb)}
    bare, under_loadgen = map(json.loads, lasts)
    theirs = {**under_loadgen, **bare}
    for side in (ours, theirs):
        side["load_s"] /= len(programs)
    return ours, theirs


def _peak_mb(pid: int) -> List[float]:
    status = Path(f"/proc/{pid}/status").read_text()
    return [int(kib) * 1024 / 1e6 for kib in re.findall(r"VmHWM:\s*(\d+)", status)]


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
