"""Judges tonight against a baseline, by how much nights differ from each other."""

import math
from typing import NamedTuple, Sequence, Tuple

from jetbench.record import Metric
from jetbench.stats.nights import (
    BASELINE_NIGHTS,
    Night,
    night_of,
    ordinary_changes,
    process_variance,
    squares_about_mean,
)
from jetbench.stats.ratio import verdict_of
from jetbench.stats.student import student_quantile

# Nights that have not happened yet are taken to differ by this much: several times what a quiet
# board shows, yet small enough that one stored run exposes a load that takes twice as long.
ASSUMED_NIGHT_SPREAD = 0.07
_LEAST_NIGHT_SPREAD = 0.01  # Ten nights can agree more closely than that by luck.
_KNOWN_FREEDOM = BASELINE_NIGHTS - 1
_ASSUMED_PROCESSES = 2
_FREEDOM_OF_A_CHANGE = 2 / 3  # Neighbouring changes share a night.
_TAIL = 0.025
_ALL_TAILS = 0.05  # Shared among a run's gates, so that more models bring no more false alarms.


class Past(NamedTuple):
    baseline: Sequence[Night]
    latest: Sequence[Night]  # In the baseline or not, oldest first. They only show the spread.


class Judgement(NamedTuple):
    verdict: str
    value: float
    baseline: float
    ratio: Metric
    wants_more: bool  # It looks slower, and has not been measured again.


def judge_night(
    past: Past, first: Sequence[float], again: Sequence[float], threshold: float, gates: int
) -> Judgement:
    """`first` and `again` hold a figure for each process. Nothing is slower without `again`."""
    tonight = night_of([*first, *again])
    level = sum(night.level for night in past.baseline) / len(past.baseline)
    change, margin = tonight.level - level, _margin(past, tonight, gates)
    ratio = Metric(math.exp(change), math.exp(change - margin), math.exp(change + margin))
    verdict = verdict_of(ratio, threshold)
    looks_slower = verdict == "slower" or (
        verdict == "inconclusive" and ratio.value > (1 + threshold) ** 2
    )
    confirmed = bool(again) and night_of(again).level - level > math.log1p(threshold)
    if verdict == "slower" and not confirmed:
        verdict = "inconclusive"
    value = math.exp(tonight.level)
    return Judgement(verdict, value, math.exp(level), ratio, looks_slower and not again)


def _margin(past: Past, tonight: Night, gates: int) -> float:
    """More processes shrink only their own part of it, since they share tonight's offset."""
    seen, freedom = _variance_of_levels(past)
    unknown_share = max(0, 1 - freedom / _KNOWN_FREEDOM)
    nights = list(dict.fromkeys([*past.baseline, *past.latest]))
    process = process_variance([*nights, tonight], _ASSUMED_PROCESSES * unknown_share)
    between = max(_LEAST_NIGHT_SPREAD**2, seen - process * _mean_share(nights))
    between += unknown_share * max(0, ASSUMED_NIGHT_SPREAD**2 - between)
    of_tonight = between + process / tonight.processes
    of_baseline = (between + process * _mean_share(past.baseline)) / len(past.baseline)
    quantile = student_quantile(
        max(freedom, _KNOWN_FREEDOM), 1 - 2 * min(_TAIL, _ALL_TAILS / gates)
    )
    return quantile * math.sqrt(of_tonight + of_baseline)


def _mean_share(nights: Sequence[Night]) -> float:
    """How much of one process's variance is left in a night's level."""
    return sum(1 / night.processes for night in nights) / len(nights)


def _variance_of_levels(past: Past) -> Tuple[float, float]:
    """With its degrees of freedom. A baseline alone can be too short, or too calm, to show it."""
    levels, changes = [night.level for night in past.baseline], ordinary_changes(past.latest)
    of_baseline = squares_about_mean(levels) / max(1, len(levels) - 1)
    of_latest = sum(change**2 / 2 for change in changes) / max(1, len(changes))
    return max(of_baseline, of_latest), max(len(levels) - 1, _FREEDOM_OF_A_CHANGE * len(changes))
