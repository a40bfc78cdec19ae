"""Screens every candidate once, then measures the few best again beside the baseline.

Screening only chooses. The gain that is reported comes from new processes, so it is not the
luck that put a candidate in front.
"""

import math
import os
from typing import Dict, List, Optional, Sequence

from jetbench.measure.measurement import Subject
from jetbench.measure.workers import Clock
from jetbench.record import Metric, Result
from jetbench.stats.ratio import paired_ratio
from jetbench.tune.budget import Budget, OutOfTime
from jetbench.tune.candidates import Candidate, with_batch, with_threads
from jetbench.tune.options import GOALS
from jetbench.tune.trying import Screener, explained

OUT_OF_TIME = "The time budget ran out. Run the same command again to go on from here."
_MOST_FINALISTS = 3
_CLEAR_LOSER = 1.3  # Times the best: several times the noise of one process.
_VARIED = 2  # How many of the best are tried with other thread counts and batch sizes.
_ROUNDS = (3, 6)  # At least, at most.
_WORTHWHILE_GAIN = 1.05


class Search:
    def __init__(
        self, screener: Screener, goal: str, budget: Budget, clock: Clock, may_lose_precision: bool
    ) -> None:
        self.results: Dict[str, Result] = {}
        self._candidates: Dict[str, Candidate] = {}
        self._screener, self._goal, self._budget, self._clock = screener, GOALS[goal], budget, clock
        self._may_lose_precision = may_lose_precision

    def begin(self, baseline: Candidate) -> Result:
        self._baseline = baseline
        return self._keep(baseline, self._screener.screen(baseline, None))

    def skip(self, candidate: Candidate, reason: str) -> None:
        self._keep(candidate, self._screener.outcome(candidate, "skipped", reason))

    def screen(self, candidate: Candidate) -> None:
        try:
            result = self._keep(candidate, self._screener.screen(candidate, self._budget))
        except OutOfTime:
            self.skip(candidate, OUT_OF_TIME)
            return
        cost, usual = self._cost(result), self._cost(self.results[self._baseline.name])
        if max(cost, usual) < math.inf:
            result.metrics["speedup"] = Metric(usual / cost)
        if result.status == "ok" and candidate.precision != "full" and not self._may_lose_precision:
            result.details["held_back"] = True

    def vary_threads(self) -> None:
        """Fewer threads can be quicker on small models, and on boards with unequal cores."""
        cores = len(os.sched_getaffinity(0))
        best = [each for each in self._leaders() if self.results[each.name].device == "cpu"]
        for candidate in best[:_VARIED]:
            for threads in sorted({1, cores // 2} - {0, cores}):
                self.screen(with_threads(candidate, threads))

    def vary_batch(self, batches: Sequence[int]) -> None:
        for candidate in self._leaders()[:_VARIED]:
            for batch in batches:
                self.screen(with_batch(candidate, batch))

    def decide(self, runs: Optional[int]) -> Candidate:
        """The winner; the baseline unless a finalist is shown to be better."""
        finalists = [each for each in self._leaders() if each != self._baseline][:_MOST_FINALISTS]
        if not finalists:
            return self._baseline
        entrants = [self._baseline, *finalists]
        subjects = [self._screener.subject(each, final=True) for each in entrants]
        self._interleave(subjects, runs)
        for candidate, subject in zip(entrants, subjects):
            self._replace_with_final(candidate, subject, subjects[0])
        proven = [each for each in finalists if _is_a_gain(self.results[each.name])]
        speedups = {each.name: self.results[each.name].value("speedup") or 0 for each in proven}
        return max(proven, key=lambda each: speedups[each.name], default=self._baseline)

    def ranked(self, winner: Candidate) -> List[Result]:
        order = ("ok", "failed", "skipped")
        return sorted(
            self.results.values(),
            key=lambda r: (
                r.variant != winner.name,
                order.index(r.status),
                -(r.value("speedup") or 1),
            ),
        )

    def _keep(self, candidate: Candidate, result: Result) -> Result:
        self._candidates[candidate.name], self.results[candidate.name] = candidate, result
        return result

    def _cost(self, result: Result) -> float:
        figures = {name: metric.value for name, metric in result.metrics.items()}
        return self._goal.cost(figures, result.device) or math.inf

    def _leaders(self) -> List[Candidate]:
        """Those that may win and are not clear losers, best first."""
        costs = {
            name: self._cost(result)
            for name, result in self.results.items()
            if result.status == "ok" and not result.details.get("held_back")
        }
        limit = _CLEAR_LOSER * min(costs.values())
        return [
            self._candidates[n] for n in sorted(costs, key=costs.__getitem__) if costs[n] <= limit
        ]

    def _interleave(self, subjects: List[Subject], runs: Optional[int]) -> None:
        began_s, done = self._clock.elapsed_s, 0
        while runs is None or done < runs:
            # Each goes first in turn, so that none always follows the one that heats the board.
            first = done % len(subjects)
            for subject in subjects[first:] + subjects[:first]:
                if subject.is_going:
                    subject.trial(f"round {done + 1}: {subject.outcome.variant}")
            done += 1
            round_s = (self._clock.elapsed_s - began_s) / done
            runs = runs or max(_ROUNDS[0], min(_ROUNDS[1], 1 + int(self._budget.left_s / round_s)))
            self._clock.expected_s = began_s + round_s * runs

    def _replace_with_final(
        self, candidate: Candidate, subject: Subject, baseline: Subject
    ) -> None:
        result = subject.results()[0]
        result.details.update(
            accuracy=self.results[candidate.name].details["accuracy"], finalist=True
        )
        self.results[candidate.name] = result
        if subject is baseline:
            return
        if not subject.is_going:
            explained(result, result.details)
            return
        ours, theirs = (
            [self._goal.cost(each.figures, each.facts.get("device")) for each in side.readings]
            for side in (subject, baseline)
        )
        pairs = [(a, b) for a, b in zip(ours, theirs) if a and b]
        if pairs:
            result.metrics["speedup"] = paired_ratio([a for a, _ in pairs], [b for _, b in pairs])


def _is_a_gain(result: Result) -> bool:
    speedup = result.metrics.get("speedup")
    if result.status != "ok" or speedup is None:
        return False
    return speedup.value >= _WORTHWHILE_GAIN and (speedup.low is None or speedup.low > 1)
