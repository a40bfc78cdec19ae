"""Runs two subjects in turns, until the verdict is in or the budget is spent."""

from typing import Optional, Sequence, Tuple

from jetbench.errors import InputError
from jetbench.measure.measurement import Subject
from jetbench.measure.settings import Settings
from jetbench.measure.workers import Clock
from jetbench.stats.sequential import MOST_PAIRS, RatioSequence

_LEAST_PAIRS = 3  # Even past the budget: an interval from two is too wide to decide anything.
_WHY_MISSING = {
    "energy_per_call_mj": "The board's power could not be read; `jetbench infer` says why.",
    "latency_p90_ms": "A process made too few calls for it. Raise --duration.",
    "latency_p99_ms": "A process made too few calls for it. Raise --duration.",
}
_NO_FIRST_CALL = "The model could not be called. Give its inputs with --shape or --input."


def take_turns(
    subjects: Sequence[Subject], metric: str, threshold: float, settings: Settings, clock: Clock
) -> Tuple[RatioSequence, str]:
    """The finished pairs, and why there are no more. Ctrl-C keeps those that have ended."""
    sequence = RatioSequence(None if settings.runs else threshold)
    began_s = clock.elapsed_s
    try:
        while True:
            done = len(sequence.a)
            pair_s = (clock.elapsed_s - began_s) / max(done, 1)
            ending = _ending(sequence, settings, clock.elapsed_s + pair_s)
            if ending:
                return sequence, ending
            if done:
                most = settings.runs or min(MOST_PAIRS, (settings.budget_s - began_s) // pair_s)
                clock.expected_s = began_s + pair_s * max(most, done + 1)
            label = f"pair {done + 1}" + (f" of {settings.runs}" if settings.runs else "")
            # A B, then B A: whatever the second process gains from the first, both get alike.
            if not run_pair(subjects, label, b_first=done % 2 == 1):
                return sequence, "failed"
            sequence.add(*(_last_figure(subject, metric) for subject in subjects))
    except KeyboardInterrupt:
        return sequence, "interrupted"


def run_pair(subjects: Sequence[Subject], label: str, b_first: bool = False) -> bool:
    """Whether both trials went well."""
    for side, subject in sorted(zip("AB", subjects), reverse=b_first):
        try:
            subject.trial(f"{label}, {side}")
        except InputError as error:
            raise InputError(f"{side} ({subject.outcome.model}): {error}") from None
        if not subject.is_going:
            return False
    return True


def _ending(sequence: RatioSequence, settings: Settings, next_ends_s: float) -> Optional[str]:
    done = len(sequence.a)
    if settings.runs:
        return "runs" if done >= settings.runs else None
    if sequence.is_decided:
        return "decided"
    if done >= MOST_PAIRS:
        return "most-pairs"
    return "budget" if done >= _LEAST_PAIRS and next_ends_s > settings.budget_s else None


def _last_figure(subject: Subject, metric: str) -> float:
    figure = subject.readings[-1].figures.get(metric, 0)
    if figure <= 0:
        why = _WHY_MISSING.get(metric, _NO_FIRST_CALL)
        raise InputError(f"There is no {metric} for {subject.outcome.model}. {why}")
    return figure
