"""What `jetbench tune` had no time for, and the command that goes on."""

from typing import List

from jetbench.record import Record, figure, number
from jetbench.record.commands import command_line
from jetbench.record.headlines import is_undecided
from jetbench.report.text import some_of

_ENOUGH_RUNS = 8
_ENOUGH_TO_BUILD_S = 6 * 3600


def unfinished_lines(record: Record) -> List[str]:
    tuning = record.details["tuning"]
    if "unbuilt" in tuning:
        budget_s = tuning["build_budget_s"]
        said = f"Not finished: {budget_s:g} s was too short to build {_some(tuning['unbuilt'])}."
        longer = f"{max(2 * budget_s, _ENOUGH_TO_BUILD_S):g}"
        return [f"{said} This goes on from there:", _again(record, "--build-budget", longer)]
    if "untried" in tuning:
        said = (
            f"Not finished: the time budget of {tuning['budget_s']:g} s was too short to try "
            f"{_some(tuning['untried'])}. This goes on from there:"
        )
        return [said, _again(record, "--budget", f"{max(2 * tuning['budget_s'], 600):g}")]
    if not is_undecided(tuning):
        return []
    hopeful = next(each for each in record.results if each.variant == tuning["unproven"])
    rounds = hopeful.details["runs"]
    rival = tuning["baseline"] if "prepared_for" in tuning else "the original"
    said = (
        f"Not decided: {hopeful.variant} looked {number(figure(hopeful, 'speedup'))} times as good "
        f"as {rival}, but {rounds} round{'s are' if rounds > 1 else ' is'} too few to "
        "prove it. This goes on from there:"
    )
    return [said, _again(record, "--runs", str(max(2 * rounds, _ENOUGH_RUNS)))]


def _some(names: List[str]) -> str:
    return some_of(names, between="; ")


def _again(record: Record, option: str, value: str) -> str:
    """The same command, with this option in place of any earlier value."""
    typed = record.details["tuning"].get("arguments")
    if not typed:
        return f"    the same call, as with {option} {value}"
    pairs = zip(["", *typed], typed)
    kept = [word for before, word in pairs if option not in (before, word.partition("=")[0])]
    return command_line("jetbench", *kept, option, value)
