"""Measures the finalists side by side until they are told apart, and names the winner."""

import functools
from typing import Callable, List, Optional, Sequence

from jetbench.measure.measurement import Measurement
from jetbench.measure.rounds import Rounds, repeat_rounds
from jetbench.measure.side_by_side import SideBySide
from jetbench.record import Metric
from jetbench.record.types.details import Alternation
from jetbench.record.types.result import Figures
from jetbench.runtimes.description import Candidate
from jetbench.stats.ratio import paired_ratio, unpaired_ratio
from jetbench.tune.job import Job

Cost = Callable[[Figures, Optional[str]], Optional[float]]  # Of one process. Lower is better.

_ROUNDS = (3, 16)  # At least, at most.
_WORTHWHILE_GAIN = 1.05
_EARLY_CONFIDENCE = 0.997  # The rounds are looked at many times, so each look must be strict.
_GAIN_WITHOUT_INTERVAL = 2  # One process shows a gain only far beyond its noise, and twice over.


class Entrant:
    """Of a higher `sacrifice`, it gives up precision or shapes, and must gain over the lower."""

    def __init__(
        self,
        candidate: Candidate,
        measurement: Measurement,
        cost: Cost,
        first_cost: float,
        sacrifice: Sequence[int],
    ) -> None:
        self.candidate, self.measurement, self.sacrifice = candidate, measurement, sacrifice
        self._cost, self._first_cost = cost, first_cost
        self.is_settled = False

    @property
    def is_going(self) -> bool:
        return self.measurement.is_going and not self.is_settled

    @property
    def costs(self) -> List[float]:
        costs = (self._cost(each.figures, each.device) for each in self.measurement.readings)
        return list(filter(None, costs)) if self.measurement.is_going else []

    def gain_over(self, rival: "Entrant", confidence: float = 0.95) -> Optional[Metric]:
        """In the rounds that both ran."""
        ours, theirs = self.costs, rival.costs
        return paired_ratio(ours, theirs, confidence) if ours and theirs else None

    def speedup_over(self, rival: "Entrant") -> Optional[Metric]:
        """From all the processes of each, so that it agrees with their own figures."""
        ours, theirs = self.costs, rival.costs
        is_uneven = ours and theirs and len(ours) != len(theirs)
        return unpaired_ratio(ours, theirs) if is_uneven else self.gain_over(rival)

    def beats(self, rival: "Entrant") -> bool:
        gain = self.gain_over(rival)
        if gain is None:
            return False
        if gain.low is None:
            return min(rival._first_cost / self._first_cost, gain.value) >= _GAIN_WITHOUT_INTERVAL
        return gain.value >= _WORTHWHILE_GAIN and gain.low > 1

    def looks_better_than(self, rival: "Entrant") -> bool:
        gain = self.gain_over(rival)
        return gain is not None and gain.value >= _WORTHWHILE_GAIN

    def is_told_from(self, leader: "Entrant", confidence: float = 0.95) -> bool:
        """Shown to be slower, or to be so close that it does not matter."""
        gain = leader.gain_over(self, confidence)
        if gain is None or gain.low is None or gain.high is None:
            return False
        return gain.low > 1 or 1 / _WORTHWHILE_GAIN <= gain.low <= gain.high <= _WORTHWHILE_GAIN


def run_finals(entrants: Sequence[Entrant], job: Job, metric: str) -> Alternation:
    """One that is settled sits out, so that a slow baseline does not use up the others' time."""
    settings, (least, _) = job.bench.settings, _ROUNDS
    side_by_side = SideBySide(job.bench, settings._replace(fps=None), metric)

    def run_round(going: Sequence[Entrant], number: str) -> Optional[str]:
        while not side_by_side.run_round([each.measurement for each in going], f"round {number}"):
            going = [each for each in going if each.is_going]
        if settings.runs or not going or len(going[0].measurement.readings) < least:
            return None
        leader = best_of(going)
        for each in going:
            each.is_settled = each is not leader and each.is_told_from(leader, _EARLY_CONFIDENCE)
        return None if any(each.is_going for each in going if each is not leader) else "decided"

    rounds = Rounds(settings.runs, *_ROUNDS, settings.budget_s + job.builds.spent_s)
    repeat_rounds(entrants, rounds, job.bench.clock, run_round)
    return side_by_side.facts


def best_of(entrants: Sequence[Entrant]) -> Entrant:
    def better(best: Entrant, other: Entrant) -> Entrant:
        gain = other.gain_over(best)
        return other if (gain.value > 1 if gain else bool(other.costs)) else best

    return functools.reduce(better, entrants)


def winner_among(finalists: Sequence[Entrant], holder: Optional[Entrant]) -> Entrant:
    """The best of a kind takes the title if any of that kind is shown to beat the holder."""
    for sacrifice in sorted({tuple(each.sacrifice) for each in finalists}):
        alike = [each for each in finalists if tuple(each.sacrifice) == sacrifice and each.costs]
        if alike and (holder is None or any(each.beats(holder) for each in alike)):
            holder = best_of(alike)
    return holder or finalists[0]
