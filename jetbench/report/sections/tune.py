"""The winner of `jetbench tune`, and all the candidates."""

from typing import Dict, List

from jetbench.record import Record, Result, Use, kind_of, names_for, number, quantity
from jetbench.report.blocks import Block, Heading, Table, Text
from jetbench.report.sections.next_steps import command_line, use_command
from jetbench.report.text import interval

_NO_INTERVAL = "One process gives no interval, so no gain is proven; --runs 3 or more can. "


def tune_blocks(record: Record) -> List[Block]:
    if "tuning" not in record.details:
        return []
    blocks: List[Block] = [Text(_answer(record))]
    measured = [result for result in record.results if result.metrics]
    if measured:
        names = names_for(Use.CANDIDATES, calls_first=True)
        columns = [name for name in names if any(name in result.metrics for result in measured)]
        gains = [[r.variant, _speedup(r), _error(r), _device(r), _standing(r)] for r in measured]
        costs = [[r.variant, *(quantity(n, r.value(n)) for n in columns)] for r in measured]
        blocks += [
            Heading(f"Candidates for {record.details['tuning']['goal']}"),
            Table(["", "speed-up (95%)", "error", "device", ""], gains),
            Table(["", *(kind_of(name).column_label for name in columns)], costs),
        ]
    names_by_reason: Dict[str, List[str]] = {}
    for result in record.results[1:]:
        if result.reason:
            names_by_reason.setdefault(result.reason, []).append(result.variant)
    if names_by_reason:
        lines = (f"{'; '.join(names)}: {reason}" for reason, names in names_by_reason.items())
        blocks += [Heading("Failed or skipped"), Text("\n".join(lines))]
    return blocks


def _answer(record: Record) -> str:
    tuning = record.details["tuning"]
    if record.details.get("interrupted"):
        return "Interrupted, so nothing was written. Run the same command to resume."
    first = record.results[0]
    if "winner" not in tuning:
        return f"{first.model} failed, so there is nothing to tune. {first.reason}"
    python = record.stack.get("python", {}).get("executable", "python3")
    usage = command_line(python, f"{tuning['out']}/load.py")
    is_single = any(r.details.get("finalist") and r.details["runs"] == 1 for r in record.results)
    caution = _NO_INTERVAL if is_single else ""
    if tuning["winner"] == tuning["baseline"]:
        return (
            f"Nothing was shown to beat {first.model} as it is ({first.variant}). {caution}"
            f"The folder holds the original, behind the same load.py:\n{usage}"
        )
    with_program = use_command(tuning["out"], tuning.get("command"))
    baseline = next(result for result in record.results if result.variant == tuning["baseline"])
    now, before = (quantity(tuning["metric"], r.value(tuning["metric"])) for r in (first, baseline))
    return (
        f"{first.variant} on the {str(first.device).upper()} {'leads' if is_single else 'wins'}: "
        f"{now} against {before} for {baseline.variant}, a speed-up of {_speedup(first)}. {caution}"
        f"{_agreement(first, tuning['checked_samples'])} To test the result:\n{usage}\n"
        f"To run your program with it, unedited:\n{with_program}"
    )


def _agreement(winner: Result, samples: int) -> str:
    error = winner.details.get("accuracy", {}).get("error")
    if winner.details.get("precision", "full") == "full" or not error:
        return f"Its outputs matched the original's on {samples} inputs."
    return (
        f"Its precision is reduced: on {samples} inputs, its outputs were up to "
        f"{number(100 * error)}% off the original's. A lower --tolerance would rule it out."
    )


def _speedup(result: Result) -> str:
    speedup = result.metrics.get("speedup")
    if speedup is None:
        return "-"
    return f"{number(speedup.value)}x" + (f" ({interval(speedup)})" if interval(speedup) else "")


def _error(result: Result) -> str:
    error = result.details.get("accuracy", {}).get("error")
    return "-" if error is None else f"{error:.1g}"


def _device(result: Result) -> str:
    provider = result.details.get("provider", "").replace("ExecutionProvider", "")
    return str(provider or str(result.device).upper())


def _standing(result: Result) -> str:
    if result.status != "ok":
        return "rejected" if "accuracy" in result.details else "failed"
    if result.details.get("held_back"):
        return "needs --input"
    return "" if result.details.get("finalist") else "timed once"
