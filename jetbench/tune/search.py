"""Tries every candidate once, then measures the few best again beside the baseline.

The first try only chooses. The gain that is reported comes from new processes, so it is not the
luck that put a candidate in front.
"""

import math
import os
from typing import Dict, List, NamedTuple, Optional, Sequence

from jetbench.measure.measurement import Measurement
from jetbench.measure.rounds import Rounds, run_rounds
from jetbench.record import Metric, Result, figure, kind_of
from jetbench.record.types.result import Figures
from jetbench.runtimes.description import PRECISIONS, Candidate
from jetbench.stats.ratio import paired_ratio
from jetbench.tune.job import Job, OutOfTime
from jetbench.tune.options import GOALS
from jetbench.tune.trying import CandidateRunner, explained

OUT_OF_TIME = "The time budget ran out. Run the same command again to go on from here."
_MOST_FINALISTS = 3
_CLEAR_LOSER = 1.3  # Times the best: several times the noise of one process.
_VARIED = 2  # How many of the best are tried with other thread counts and batch sizes.
_ROUNDS = (3, 6)  # At least, at most.
_WORTHWHILE_GAIN = 1.05
_GAIN_WITHOUT_INTERVAL = 2  # One process shows a gain only far beyond its noise, and twice over.


class _Entrant(NamedTuple):
    candidate: Candidate
    first_cost: float
    measurement: Measurement


class Search:
    def __init__(self, job: Job, runner: CandidateRunner, baseline: Candidate) -> None:
        self.results: Dict[str, Result] = {}
        self._candidates: Dict[str, Candidate] = {}
        self._job, self._runner, self._baseline = job, runner, baseline
        self._metric = GOALS[job.options.goal]

    def begin(self) -> Result:
        return self._keep(self._baseline, self._runner.try_once(self._baseline, is_baseline=True))

    def skip(self, candidate: Candidate, reason: str) -> None:
        self._keep(candidate, self._runner.outcome(candidate, "skipped", reason))

    def try_once(self, candidate: Candidate) -> None:
        try:
            result = self._keep(candidate, self._runner.try_once(candidate))
        except OutOfTime:
            self.skip(candidate, OUT_OF_TIME)
            return
        cost, usual = self._cost(result), self._cost(self.results[self._baseline.name])
        if max(cost, usual) < math.inf:
            result.metrics["speedup"] = Metric(usual / cost)
        may_be_coarser = self._job.bench.settings.input or self._job.options.allow_reduced_precision
        if result.status == "ok" and candidate.precision != "full" and not may_be_coarser:
            result.details["held_back"] = True

    def vary_threads(self) -> None:
        """Fewer threads can be quicker on small models, and on boards with unequal cores."""
        cores = len(os.sched_getaffinity(0))
        best = [each for each in self._leaders() if self.results[each.name].device == "cpu"]
        for each in best[:_VARIED]:
            for threads in sorted({1, cores // 2} - {0, cores}):
                name = f"{each.name}, {threads} thread{'s' * (threads > 1)}"
                self.try_once(
                    each._replace(name=name, settings={**each.settings, "threads": threads})
                )

    def vary_batch(self, batches: Sequence[int]) -> None:
        for each in self._leaders()[:_VARIED]:
            for batch in batches:
                self.try_once(each._replace(name=f"{each.name}, batch {batch}", batch=batch))

    def decide(self) -> Candidate:
        """The baseline unless a finalist is shown to be better; a coarser one, than the finer."""
        entrants, bench = [self._baseline, *self._finalists()], self._job.bench
        if len(entrants) == 1:
            return self._baseline
        first_costs = [self._cost(self.results[each.name]) for each in entrants]
        measurements = [self._runner.measurement(each, final=True) for each in entrants]
        rounds = Rounds(bench.settings.runs, *_ROUNDS, bench.settings.budget_s)
        run_rounds(
            measurements,
            rounds,
            bench.clock,
            lambda each, n: each.trial(f"round {n}, {each.outcome.variant}"),
        )
        baseline, *finalists = map(_Entrant, entrants, first_costs, measurements)
        for each in (baseline, *finalists):
            self._replace_with_final(each, baseline)
        better = [each for each in finalists if self._beats(each, baseline)]
        better.sort(key=lambda each: -figure(self.results[each.candidate.name], "speedup"))
        winner = baseline
        for precision in PRECISIONS:
            best = next((each for each in better if each.candidate.precision == precision), None)
            if best and self._beats(best, winner):
                winner = best
        return winner.candidate

    def ranked(self, winner: Candidate) -> List[Result]:
        order = ("ok", "failed", "skipped")
        best_first = sorted(self.results.values(), key=lambda r: -(r.value("speedup") or 1))
        return sorted(best_first, key=lambda r: (r.variant != winner.name, order.index(r.status)))

    def _keep(self, candidate: Candidate, result: Result) -> Result:
        self._candidates[candidate.name], self.results[candidate.name] = candidate, result
        if candidate == self._baseline and result.status == "ok":
            result.metrics["speedup"] = Metric(1.0)
        return result

    def _cost(self, result: Result) -> float:
        figures = {name: metric.value for name, metric in result.metrics.items()}
        return self._cost_of(figures, result.device) or math.inf

    def _cost_of(self, figures: Figures, device: Optional[str]) -> Optional[float]:
        """Lower is better. None if this process did not measure it."""
        value = figures.get(self._metric)
        if value and self._metric == "peak_rss_mib" and device == "gpu":  # RSS can miss the GPU's.
            value = max(value, figures["memory_drop_mib"])
        return 1 / value if value and kind_of(self._metric).more_is_better else value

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

    def _finalists(self) -> List[Candidate]:
        """The best at full precision has a place, since it keeps the answers."""
        leaders = [each for each in self._leaders() if each != self._baseline]
        exact = [each for each in leaders if each.precision == "full"][:1]
        return [*exact, *(each for each in leaders if each not in exact)][:_MOST_FINALISTS]

    def _replace_with_final(self, entrant: _Entrant, baseline: _Entrant) -> None:
        result = entrant.measurement.results()[0]
        result.details["accuracy"] = self.results[entrant.candidate.name].details["accuracy"]
        result.details["finalist"] = True
        self._keep(entrant.candidate, result)
        if entrant is baseline:
            return
        if not entrant.measurement.is_going:
            explained(result, result)
            return
        speedup = self._gain(entrant, baseline)
        if speedup:
            result.metrics["speedup"] = speedup

    def _gain(self, entrant: _Entrant, rival: _Entrant) -> Optional[Metric]:
        ours, theirs = (
            [self._cost_of(each.figures, each.device) for each in side.measurement.readings]
            for side in (entrant, rival)
        )
        pairs = [(a, b) for a, b in zip(ours, theirs) if a and b]
        return paired_ratio([a for a, _ in pairs], [b for _, b in pairs]) if pairs else None

    def _beats(self, entrant: _Entrant, rival: _Entrant) -> bool:
        gain = self._gain(entrant, rival)
        if gain is None or not entrant.measurement.is_going:
            return False
        if gain.low is None:
            return min(rival.first_cost / entrant.first_cost, gain.value) >= _GAIN_WITHOUT_INTERVAL
        return gain.value >= _WORTHWHILE_GAIN and gain.low > 1
