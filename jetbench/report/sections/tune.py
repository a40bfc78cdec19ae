"""The winner of `jetbench tune`, and all the candidates."""

from typing import Dict, List

from jetbench.record import Record, Result, Use, kind_of, names_for, quantity
from jetbench.record.types.result import Build
from jetbench.report.blocks import Block, Heading, Table, Text
from jetbench.report.sections.comparison import turns_lines
from jetbench.report.sections.tune_answer import (
    cost_text,
    ranks_by_memory_drop,
    speedup_text,
    tune_answer,
)
from jetbench.report.text import interval, shortened, some_of

_BEST = 6
_NAMED_LAYERS, _LONGEST_LAYER = 5, 74


def tune_blocks(record: Record) -> List[Block]:
    if "tuning" not in record.details:
        return []
    blocks: List[Block] = [Text(tune_answer(record))]
    measured = [result for result in record.results if result.metrics]
    if measured:
        names = names_for(Use.CANDIDATES, calls_first=True)
        if ranks_by_memory_drop(record):
            names = [*names, "memory_drop_mib"]
        columns = [name for name in names if any(name in result.metrics for result in measured)]
        gains = [
            [r.variant, speedup_text(r), _error(r), _device(r), _standing(r)] for r in measured
        ]
        costs = [[r.variant, *(quantity(n, r.value(n)) for n in columns)] for r in measured]
        blocks += [
            Heading(f"Candidates for {record.details['tuning']['goal']}"),
            Table(["", "speed-up (95%)", "error", "device", ""], gains),
            Table(["", *(kind_of(name).column_label for name in columns)], costs),
            *_score_blocks(record, measured),
            *_build_blocks(measured),
        ]
    if "alternation" in record.details["tuning"]:
        blocks += map(Text, turns_lines(record.details["tuning"]["alternation"]))
    names_by_reason: Dict[str, List[str]] = {}
    for result in record.results[1:]:
        if result.reason:
            names_by_reason.setdefault(result.reason, []).append(result.variant)
    if names_by_reason:
        lines = (f"{'; '.join(names)}: {reason}" for reason, names in names_by_reason.items())
        blocks += [Heading("Failed or skipped"), Text("\n".join(lines))]
    return blocks


def tune_table(record: Record) -> List[Block]:
    """The best few, and the baseline."""
    tuning = record.details.get("tuning")
    measured = [result for result in record.results if result.metrics]
    if not tuning or len(record.results) < 2:
        return []
    metric = tuning["metric"]
    shown = [r for n, r in enumerate(measured) if n < _BEST or r.variant == tuning["baseline"]]
    rows = [
        [r.variant, cost_text(r, metric), speedup_text(r), _error(r), _standing(r)] for r in shown
    ]
    header = ["", kind_of(metric).column_label, "speed-up (95%)", "error", ""]
    notes = turns_lines(tuning["alternation"]) if "alternation" in tuning else []
    for status, words in (("failed", "Failed or rejected"), ("skipped", "Skipped")):
        names = [each.variant for each in record.results[1:] if each.status == status]
        notes += [f"{words}: {some_of(names, between='; ')}."] * bool(names)
    wanting = sum("--install" in str(each.reason) for each in record.results)
    notes += [f"With --install, {wanting} more could be tried."] * bool(wanting)
    title = f"Candidates for {tuning['goal']} ({len(shown)} of {len(record.results)})"
    table: List[Block] = [Heading(title), Table(header, rows)] if rows else []
    return table + [Text("\n".join(notes))] * bool(notes)


def _score_blocks(record: Record, measured: List[Result]) -> List[Block]:
    tuning = record.details["tuning"]
    unused = tuning.get("unused_labels")
    notes = [f"The folders' names were not taken as classes: {unused}."] if unused else []
    task = tuning.get("task")
    scored = [each for each in measured if task and task["metric"] in each.metrics]
    if not task or not scored:
        return list(map(Text, notes))
    rows = []
    for each in scored:
        score, metric = each.details["accuracy"]["task"], each.metrics[task["metric"]]
        figure = f"{metric.value:.1f}% ({interval(metric)})"
        rows.append(
            [each.variant, figure, f"{round(score['loss'], 2) + 0:.2f}", str(score["inputs"])]
        )
    if task["inputs"] < task["available"]:
        notes.append(f"The inputs were drawn from across all {task['available']}.")
    if len({row[-1] for row in rows}) > 1:
        notes.append("INT8 is scored, and its loss taken, without the inputs that calibrated it.")
    if "reading" in task:
        notes.append(f"The labels fit best if {task['reading']}.")
    heading = ["", f"{kind_of(task['metric']).label} (95%)", "points lost", "inputs"]
    return [Table(heading, rows), *[Text(" ".join(notes))] * bool(notes)]


def _build_blocks(measured: List[Result]) -> List[Block]:
    builds = {each.variant: each.details["build"] for each in measured if "build" in each.details}
    if not builds:
        return []
    rows = [
        [name, quantity("_s", build["seconds"]), "by an earlier tuning" * bool(build["reused"])]
        for name, build in builds.items()
    ]
    names_by_note: Dict[str, List[str]] = {}
    for name in (name for name, build in builds.items() if "dla_parts" in build):
        names_by_note.setdefault(_fallback(builds[name]), []).append(name)
    notes = (f"{'; '.join(names)}: {note}" for note, names in names_by_note.items())
    return [Heading("Engines"), Table(["", "built in", ""], rows), *map(Text, notes)]


def _fallback(build: Build) -> str:
    parts, count = build["dla_parts"], build["gpu_layers"]
    on_dla = f"{parts} part{'s' * (parts > 1)} on the DLA"
    if not count:
        return f"{on_dla}, and no layer on the GPU."
    named = [
        f"    {shortened(layer, _LONGEST_LAYER)}" for layer in build["fell_back"][:_NAMED_LAYERS]
    ]
    more = [f"    and {count - len(named)} more"] * (count > len(named))
    return "\n".join([f"{on_dla}. These layers fell back to the GPU:", *named, *more])


def _error(result: Result) -> str:
    error = result.details.get("accuracy", {}).get("error")
    return "-" if error is None else f"{error:.1g}" if error < 1 else f"{error:.0f}"


def _device(result: Result) -> str:
    provider = result.details.get("provider", "").replace("ExecutionProvider", "")
    return str(provider or str(result.device).upper())


def _standing(result: Result) -> str:
    if result.status != "ok":
        return "rejected" if "accuracy" in result.details else "failed"
    if result.details.get("held_back"):
        return "needs --input"
    if "fixed_shapes" in result.details:
        return "one size"
    return "" if result.details.get("finalist") else "timed once"
