"""Runs A and B in pairs, until the verdict is in or the budget is spent."""

from typing import Callable, Optional, Sequence, Tuple

from jetbench.comparison.question import Question
from jetbench.errors import InputError
from jetbench.measure.clock import Clock
from jetbench.measure.measurement import Measurement
from jetbench.measure.rounds import Rounds, repeat_rounds
from jetbench.measure.settings import Settings
from jetbench.record import kind_of
from jetbench.stats.sequential import MOST_PAIRS, RatioSequence

_LEAST_PAIRS = 3  # Even past the budget: an interval from two is too wide to decide anything.


def run_pairs(
    sides: Sequence[Measurement],
    question: Question,
    settings: Settings,
    clock: Clock,
    run_pair: Callable[[Sequence[Measurement], str], bool],
) -> Tuple[RatioSequence, str]:
    """The finished pairs, and why there are no more. Ctrl-C keeps those that have ended."""
    sequence = RatioSequence(None if settings.runs else question.threshold_pct / 100)

    def run_round(in_order: Sequence[Measurement], number: str) -> Optional[str]:
        if not run_pair(in_order, f"pair {number}"):
            return "failed"
        sequence.add(*(_last_figure(each, str(question.metric)) for each in sides))
        return "decided" if sequence.is_decided else None

    try:
        rounds = Rounds(settings.runs, _LEAST_PAIRS, MOST_PAIRS, settings.budget_s)
        ending = repeat_rounds(sides, rounds, clock, run_round)
    except KeyboardInterrupt:
        ending = "interrupted"
    return sequence, "most-pairs" if ending == "most" else ending


def _last_figure(side: Measurement, metric: str) -> float:
    figure = side.readings[-1].figures.get(metric, 0)
    if figure <= 0:
        why = kind_of(metric).if_missing
        raise InputError(f"There is no {metric} for {side.outcome.model}. {why}")
    return figure
