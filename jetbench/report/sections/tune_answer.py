"""The first lines of `jetbench tune`'s report: what is unfinished, and then what won."""

from typing import List

from jetbench.record import Record, Result, figure, kind_of, number, quantity
from jetbench.record.commands import command_line
from jetbench.record.types.details import Tuning
from jetbench.report.sections.next_steps import use_command
from jetbench.report.sections.tune_unfinished import unfinished_lines
from jetbench.report.text import times_text

_NO_INTERVAL = "One process gives no interval, so no gain is proven; --runs 3 or more can."
_NEEDS_INPUTS = "It needs --input that the model responds to."


def tune_answer(record: Record) -> str:
    tuning = record.details["tuning"]
    if record.details.get("interrupted"):
        return "Interrupted, so nothing was written. Run the same command to resume."
    first = record.results[0]
    if "winner" not in tuning and "prepared_for" in tuning:
        failed = f"Nothing passed, so nothing was written. {first.variant}: {first.reason}"
        return "\n".join([*unfinished_lines(record), failed])
    if "winner" not in tuning:
        return f"{first.model} failed, so there is nothing to tune. {first.reason}"
    python = record.stack.get("python", {}).get("executable", "python3")
    usage = command_line(python, f"{tuning['out']}/load.py")
    unfinished = unfinished_lines(record)
    sentences = _rate(record.results, tuning)
    if tuning["winner"] == tuning["baseline"] and "prepared_for" not in tuning:
        if "doubt" in tuning:
            sentences.insert(0, f"Nothing was tried, since {tuning['doubt']}. {_NEEDS_INPUTS}")
        elif not (unfinished or "fps" in tuning):
            sentences.insert(
                0, f"Nothing was shown to beat {first.model} as it is ({first.variant})."
            )
        sentences += [
            *_single(record),
            *_not_split(tuning),
            "The folder holds the original, behind the same load.py:",
        ]
        return "\n".join([*unfinished, " ".join(sentences), usage])
    sentences = [*sentences, _win(record), *_single(record), *_ties(first, tuning)]
    doubt = f"Nothing else was tried, since {tuning.get('doubt')}. Prepare it with --input."
    sentences += [
        doubt if "doubt" in tuning else _agreement(first, tuning),
        *_limits(first, tuning),
        *_not_split(tuning),
        "To test the result:",
    ]
    with_program = use_command(tuning["out"], tuning.get("command"))
    return "\n".join(
        [
            *unfinished,
            " ".join(sentences),
            usage,
            "To run your program with it, unedited:",
            with_program,
        ]
    )


def speedup_text(result: Result, metric: str = "speedup") -> str:
    return times_text(result.metrics[metric]) if metric in result.metrics else "-"


def ranks_by_memory_drop(record: Record) -> bool:
    """On a GPU it counts where it is more than the peak."""
    is_for_memory = record.details["tuning"]["goal"] == "memory"
    return is_for_memory and any(each.device == "gpu" and each.metrics for each in record.results)


def cost_text(result: Result, metric: str) -> str:
    value = result.value(metric)
    if value and metric == "peak_rss_mib" and result.device == "gpu":
        value = max(value, result.value("memory_drop_mib") or 0)
    return quantity(metric, value)


def _result(record: Record, name: str) -> Result:
    return next(result for result in record.results if result.variant == name)


def _is_single(record: Record) -> bool:
    return any(r.details.get("finalist") and r.details["runs"] == 1 for r in record.results)


def _single(record: Record) -> List[str]:
    return [_NO_INTERVAL] if _is_single(record) else []


def _win(record: Record) -> str:
    tuning, first = record.details["tuning"], record.results[0]
    baseline = _result(record, tuning["baseline"])
    now, before = (cost_text(r, tuning["metric"]) for r in (first, baseline))
    device = "DLA" if first.details.get("provider") == "DLA" else str(first.device).upper()
    if first is baseline:
        return f"{first.variant} on the {device} takes {now}, and nothing was shown to beat it."
    verb = "leads" if _is_single(record) or {"untried", "unbuilt"} & set(tuning) else "wins"
    said = (
        f"{first.variant} on the {device} {verb}: "
        f"{now} against {before} for {baseline.variant}, a speed-up of {speedup_text(first)}"
    )
    if "speedup_over_function" in first.metrics:
        return (
            f"{said}, and of {speedup_text(first, 'speedup_over_function')} over one tf.function."
        )
    return f"{said}."


def _rate(ranked: List[Result], tuning: Tuning) -> List[str]:
    if "fps" not in tuning:
        return []
    first = ranked[0]
    rate, fps = figure(first, "throughput_per_s"), f"{tuning['fps']:g} frames a second"
    if rate >= tuning["fps"]:
        return [
            f"{first.variant} is the most accurate that keeps {fps}: it averages {number(rate)}.",
            *_passed_over(ranked, rate),
        ]
    return [f"No candidate keeps {fps}; {first.variant} comes nearest, with {number(rate)}."]


def _passed_over(ranked: List[Result], rate: float) -> List[str]:
    """A coarser form can score as well as the winner, and the table would then seem to disagree."""
    precision = ranked[0].details.get("precision", "full")
    faster = [
        each.variant
        for each in ranked
        if each.status == "ok"
        and "held_back" not in each.details
        and each.details.get("precision", "full") not in ("full", precision)
        and figure(each, "throughput_per_s") > rate
    ]
    return [
        f"{name} looked faster, but --fps ranks it as less accurate; without it, the goal decides."
        for name in faster[:1]
    ]


def _not_split(tuning: Tuning) -> List[str]:
    why = tuning.get("split", {}).get("not_understood")
    return [f"{why} So only whole forms were tried."] if why else []


def _ties(first: Result, tuning: Tuning) -> List[str]:
    unproven = [tuning["unproven"]] if "unproven" in tuning else []
    names = "; ".join([*unproven, *tuning.get("tied", [])])
    rounds = first.details.get("runs", 0)
    return [f"{rounds} rounds did not tell it apart from {names}."] if names and rounds > 1 else []


def _agreement(winner: Result, tuning: Tuning) -> str:
    accuracy, samples = winner.details.get("accuracy"), tuning["checked_samples"]
    samples = accuracy.get("inputs", samples) if accuracy else samples
    if not accuracy or winner.details.get("precision", "full") == "full" or not accuracy["error"]:
        return f"Its outputs matched the original's on {samples} inputs."
    task = accuracy.get("task")
    if task and task["metric"] != "agreement_pct":
        return (
            f"Its precision is reduced: on {task['inputs']} inputs its "
            f"{kind_of(task['metric']).label} is {task['value']:.1f}%, against the original's "
            f"{task['value'] + task['loss']:.1f}%."
        )
    same = (
        f" Its top class was the same for {task['value']:.1f}% of {task['inputs']}." if task else ""
    )
    return (
        f"Its precision is reduced: on {samples} inputs, its outputs were up to "
        f"{number(100 * accuracy['error'])}% off the original's.{same} "
        "A lower --tolerance would rule it out."
    )


def _applies_min_score(winner: Result, tuning: Tuning) -> bool:
    return "split" in winner.details and tuning["split"].get("lowest_score") is not None


def _limits(winner: Result, tuning: Tuning) -> List[str]:
    limits = []
    if "fixed_shapes" in winner.details:
        limits.append("Unlike the original, it takes inputs of one size only.")
    if "min_score" in tuning and not _applies_min_score(winner, tuning):
        limits.append("--min-score changed nothing, since it is for a split model's suppression.")
    elif "min_score" in tuning:
        limits.append(f"It leaves out the boxes that score {tuning['min_score']:g} or less.")
    return limits
