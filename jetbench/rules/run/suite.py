"""What befell a scheduled run itself, apart from any one model."""

from typing import List, Optional

from jetbench.causes import catalogue, finding
from jetbench.record import Holds, Record, kind_of
from jetbench.record.types.history import Budget
from jetbench.rules.registry import Outcome, rule


def _if_any(cause_id: str, sentences: Optional[List[str]]) -> Outcome:
    return finding(cause_id, "\n".join(sentences)) if sentences else None


@rule("budget-broken", Holds.SUITE)
def budgets_met(record: Record) -> Outcome:
    """Every figure is within its budget."""
    budgets = record.details.get("budgets")
    if not budgets:
        return None
    broken = [_broken(budget) for budget in budgets if not budget["met"]]
    if not broken:
        return f"{len(budgets)} met"
    missing = [kind_of(each["metric"]).if_missing for each in budgets if each["value"] is None]
    fix = " ".join(dict.fromkeys(missing)) if len(missing) == len(broken) else None
    return finding("budget-broken", "\n".join(broken), fix=fix)


def _broken(budget: Budget) -> str:
    unit = kind_of(budget["metric"]).unit.symbol
    value = "was not measured" if budget["value"] is None else f"is {budget['value']:.5g}{unit}"
    subject = budget["model"] + (f" at batch {budget['batch']}" if budget["batch"] else "")
    return f"{subject}: {budget['metric']} {value}, and its budget is {budget['limit']:g}{unit}."


@rule("fell-back-to-cpu", Holds.SUITE)
def gpu_kept(record: Record) -> Outcome:
    """A model whose baseline is on the GPU ran on the GPU."""
    models = record.details["night"].get("fell_to_the_cpu")
    if not models:
        return None
    return finding("fell-back-to-cpu", f"The baseline of {', '.join(models)} is on the GPU.")


@rule("board-state-unmet", Holds.SUITE)
def board_in_required_state(record: Record) -> Outcome:
    """The power mode and the clocks are those that the config requires."""
    return _if_any("board-state-unmet", record.details["night"].get("unmet_state"))


@rule("runs-skipped", Holds.SUITE)
def runs_get_judged(record: Record) -> Outcome:
    """Not too many runs in a row were skipped."""
    skips = record.details["night"].get("skips_in_a_row")
    if skips and skips >= record.details["night"]["fail_after_skips"]:
        return finding("runs-skipped", f"Runs skipped in a row on this board: {skips}.")
    return None


@rule("board-slow", Holds.SUITE)
def board_at_its_usual_speed(record: Record) -> Outcome:
    """No slowdown had to be put down to the board."""
    night, references = record.details["night"], record.details.get("references", {})
    nights = night.get("slow_nights_in_a_row")
    if not nights:
        return None
    lines = []
    for gate in record.details["gates"]:
        if gate.get("put_down_to_the_board") and gate["ratio"]:
            ratio = references[gate["model"]].get("ratio") if gate["model"] in references else None
            beside = [f"the reference workload {ratio - 1:+.0%}"] if ratio else []
            beside += ["the baseline's own model was as slow"] * ("live" in gate)
            change = f"{gate['model']} {gate['metric']} {gate['ratio']['value'] - 1:+.0%}"
            lines.append(f"{change}; {'; '.join(beside)}.")
    lines += [f"That makes {nights} slow nights in a row."] * (nights > 1)
    is_lasting = nights >= max(2, night["fail_after_skips"])
    return finding("board-slow", "\n".join(lines), severity="error" if is_lasting else "warning")


@rule("run-unfinished", Holds.SUITE)
def earlier_runs_finished(record: Record) -> Outcome:
    """The runs before this one came to an end."""
    runs = record.details["night"].get("unfinished")
    if not runs:
        return None
    evidence = " ".join(f"The run that began at {run['started']} left no result." for run in runs)
    if not any(run["rebooted"] for run in runs):
        return finding("run-unfinished", evidence)
    fix = "Unless someone cut the power, suspect the power supply. "
    return finding(
        "run-unfinished",
        f"{evidence} The board has restarted since.",
        fix=fix + catalogue()["weak-power-supply"].fix,
    )


@rule("deadline-passed", Holds.SUITE)
def finished_in_time(record: Record) -> Outcome:
    """The suite finished by its deadline."""
    seconds = record.details["night"].get("deadline_s")
    return finding("deadline-passed", f"It was stopped after {seconds:g} s.") if seconds else None


@rule("suite-command-failed", Holds.SUITE)
def commands_succeeded(record: Record) -> Outcome:
    """The commands before and after the run succeeded."""
    return _if_any("suite-command-failed", record.details["night"].get("failed_commands"))


@rule("board-not-cooled", Holds.SUITE)
def board_cooled(record: Record) -> Outcome:
    """The board cooled as far as the config asks."""
    return _if_any("board-not-cooled", record.details["night"].get("still_warm"))


@rule("board-unnamed", Holds.SUITE)
def board_has_a_name(record: Record) -> Outcome:
    """The board can be told from others."""
    if not record.details["night"].get("unnamed_board"):
        return None
    evidence = f"It shows no serial number, and is stored as {record.details['board_id']}."
    return finding("board-unnamed", evidence)


@rule("run-not-stored", Holds.SUITE)
def run_stored(record: Record) -> Outcome:
    """The run is in the store."""
    error = record.details["night"].get("not_stored")
    return finding("run-not-stored", error) if error else None
