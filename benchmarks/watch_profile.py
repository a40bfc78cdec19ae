"""`watch` against programs' own stopwatches; what it costs them; and what --use gains."""

import json
import shutil
import tempfile
from pathlib import Path
from typing import Any, Dict, Iterator, List, NamedTuple, Sequence, Tuple

from benchmarks.support.commands import output_of, record_of, start
from benchmarks.support.models import small_cnn
from benchmarks.support.pairs import Row, alternately, ratio_text, ratio_verdict, verdict
from benchmarks.support.slices import Sliced, in_slices
from benchmarks.support.stacks import python_of
from jetbench.record.types.profile import STAGES
from jetbench.stats.ratio import paired_ratio
from tests.support.models import cached

STACKS = ("jp4", "latest")
STYLES = ("flat", "classes", "capture_thread", "session", "lite", "two_models")
FRAMES = 150
ACCURACY_RUNS, MEMORY_RUNS = 5, 3  # The worst counts: a fault may strike only some.
MOST_POINTS = 5
# A frame's milliseconds and timed calls, whether it formats a log line, the pairs, and the target.
SLOWDOWNS = (
    (30, 3, False, 12, 1.02),
    (30, 3, True, 24, 1.02),
    (2, 3, False, 12, 1.05),
    (2, 3, True, 12, 1.05),
    (2, 5, False, 16, 1.05),
    (2, 5, True, 12, 1.05),
)
SECONDS, TURN_S = 8, 0.1
MOST_GROWTH_MIB = 2
LEAST_GAIN, GAIN_PAIRS = 20, 5
TOLERANCE = 1e-5
SAME_ANSWERS = ("--tolerance", "0.0001")  # By default, INT8 may win.
_PROGRAMS = Path(__file__).parent / "support" / "programs"

Json = Dict[str, Any]


class _Accuracy(NamedTuple):
    points: float  # Of the stage that is farthest from the stopwatch.
    stage: str
    has_planted_line_first: bool


def run() -> Iterator[Row]:
    for stack in STACKS:
        for style in STYLES:
            yield _accuracy(stack, style)
    for stack in STACKS:
        yield from _slowdowns(stack)
        yield _memory(stack)
        yield from _gain(stack)


def _accuracy(stack: str, style: str) -> Row:
    runs = [_against_stopwatch(stack, style) for _ in range(ACCURACY_RUNS)]
    worst, firsts = max(runs), sum(each.has_planted_line_first for each in runs)
    return (
        f"stages and lines, {style} on {stack}",
        f"at most {worst.points:.1f} points off ({worst.stage}); first in {firsts} of {len(runs)}",
        verdict(
            worst.points <= MOST_POINTS and firsts == len(runs), f"{MOST_POINTS} points, and first"
        ),
    )


def _against_stopwatch(stack: str, style: str) -> _Accuracy:
    own, record = _watched(stack, style, FRAMES)
    profile, source = record["profile"], (_PROGRAMS / f"{style}.py").read_text().splitlines()
    ours, theirs = _shares(profile["stages"]), _shares(own["stages"])
    worst = max(STAGES, key=lambda stage: abs(ours[stage] - theirs[stage]))
    points, first = abs(ours[worst] - theirs[worst]), profile["lines"][0]
    is_first = first["file"].endswith(f"{style}.py") and "# planted" in source[first["line"] - 1]
    return _Accuracy(points, worst, is_first)


def _shares(stages: Dict[str, float]) -> Dict[str, float]:
    return {stage: 100 * stages.get(stage, 0) / sum(stages.values()) for stage in STAGES}


def _slowdowns(stack: str) -> Iterator[Row]:
    unit_ms = _run(stack, [], "fixed_work", 100, SCALE="10")[0]["frame_ms"] / 10
    for frame_ms, calls, logs, pairs, most in SLOWDOWNS:
        frames = SECONDS * 1000 // frame_ms
        work = {"SCALE": str(frame_ms / unit_ms), "CALLS": str(calls), "LOGS": "1" * logs}
        watched, bare = zip(*(_in_turns(stack, frames, work, pair) for pair in range(pairs)))
        content = f"{calls} timed calls" + " and a log line" * logs
        what = f"a {frame_ms} ms frame with {content}, watched / bare, on {stack}"
        yield what, ratio_text(watched, bare, "ms"), ratio_verdict(watched, bare, most)


def _in_turns(stack: str, frames: int, work: Dict[str, str], pair: int) -> List[float]:
    """jetbench is stopped together with the program that it watches."""
    with tempfile.TemporaryDirectory() as scratch:
        results, programs = [Path(scratch, name) for name in ("watched", "bare")], []
        for before, result in zip((_watch_command(stack), []), results):
            command = [*before, *_program(stack, "fixed_work", frames, result)]
            began = result.with_suffix(".began")
            programs.append(Sliced(start(command, **work)).run_until(began.exists))
        in_slices(programs, pair, lambda: TURN_S)
        for each in programs:
            output_of(each.process)
        return [json.loads(result.read_text())["frame_ms"] for result in results]


def _memory(stack: str) -> Row:
    """Within one process: what a start-up leaves behind differs between two by up to 4 MiB."""
    runs = [_watched(stack, "fixed_work", 100_000, SCALE="0.5")[0] for _ in range(MEMORY_RUNS)]
    growth = {whose: max(each["growth_mib"][whose] for each in runs) for whose in ("own", "parent")}
    return (
        f"peak memory up to frame 100,000, less the memory at frame 1,000, on {stack}",
        f"the program {growth['own']:+.1f} MiB, jetbench {growth['parent']:+.1f} MiB",
        verdict(max(growth.values()) <= MOST_GROWTH_MIB, f"at most {MOST_GROWTH_MIB} MiB each"),
    )


def _gain(stack: str) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as scratch:
        inputs, out = f"{scratch}/inputs.npz", f"{scratch}/tuned"
        _watched(stack, "predict_loop", 60, ["--save-inputs", inputs])
        model = _files(stack) / "small_cnn.h5"
        record_of(stack, "tune", model, "--input", inputs, "--out", out, *SAME_ANSWERS)
        before, after = alternately(
            GAIN_PAIRS,
            lambda: _watched(stack, "predict_loop", 60),
            lambda: _watched(stack, "predict_loop", 60, ["--use", out]),
        )
    slow, fast = ([r["profile"]["stages"]["model"] for _, r in side] for side in (before, after))
    yield (
        f"the model stage of a predict() loop, without / with --use, on {stack}",
        ratio_text(slow, fast, "ms"),
        verdict(paired_ratio(fast, slow).low >= LEAST_GAIN, f"at least {LEAST_GAIN}"),
    )
    rows = zip(before[0][0]["answers"], after[0][0]["answers"])
    error = max(abs(old - new) for pair in rows for old, new in zip(*pair))
    yield "its answers", f"at most {error:.1g} apart", verdict(error <= TOLERANCE, f"{TOLERANCE}")


def _files(stack: str) -> Path:
    source = small_cnn(stack).parent

    def fill(folder: Path) -> None:
        shutil.copy(str(source / "small_cnn.h5"), str(folder))
        shutil.copytree(str(source / "saved_model"), str(folder / "saved_model"))
        output_of(start([python_of(stack), str(_PROGRAMS / "make_files.py"), str(folder)]))

    return cached(f"programs-{source.name}", fill)


def _program(stack: str, name: str, frames: int, result: object) -> List[str]:
    files = _files(stack)
    words = [python_of(stack), _PROGRAMS / f"{name}.py", files / "video.avi", files, frames, result]
    return list(map(str, words))


def _watch_command(stack: str, options: Sequence[str] = ()) -> List[str]:
    return [python_of(stack), "-m", "jetbench", "watch", "--json", *options, "--"]


def _run(
    stack: str, before: List[str], name: str, frames: int, **variables: str
) -> Tuple[Json, str]:
    with tempfile.TemporaryDirectory() as scratch:
        result = Path(scratch, "result")
        output = output_of(start([*before, *_program(stack, name, frames, result)], **variables))
        return json.loads(result.read_text()), output


def _watched(
    stack: str, name: str, frames: int, options: Sequence[str] = (), **variables: str
) -> Tuple[Json, Json]:
    """The program's own account, and jetbench's record."""
    own, output = _run(stack, _watch_command(stack, options), name, frames, **variables)
    return own, json.loads(output)
