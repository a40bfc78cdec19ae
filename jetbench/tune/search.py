"""Tries every candidate once, then has finals.py measure the few best beside the baseline.

The first try only chooses. The gain that is reported comes from new processes, so it is not the
luck that put a candidate in front.
"""

import itertools
import math
import os
from typing import Dict, List, Optional, Sequence, Tuple

from jetbench.measure.readings import memory_mib
from jetbench.record import Metric, Result, kind_of
from jetbench.record.types.details import Tuning
from jetbench.record.types.result import Figures
from jetbench.runtimes.description import PRECISIONS, Candidate
from jetbench.tune.building import OutOfTime
from jetbench.tune.finals import Entrant, best_of, run_finals, winner_among
from jetbench.tune.job import Job
from jetbench.tune.options import GOALS
from jetbench.tune.trying import CandidateRunner, explained, with_task_metric

FUNCTION = "tf.function"  # The fair baseline of a Keras model, beside the usual one.
_MOST_FINALISTS = 3
_CLEAR_LOSER = 1.3  # Times the best: several times the noise of one process.
_VARIED = 2  # How many of the best are tried with other thread counts and batch sizes.


class Search:
    def __init__(self, job: Job, runner: CandidateRunner, baseline: Candidate) -> None:
        self.results: Dict[str, Result] = {}
        self.outcome: Tuning = {}  # What the finals leave open.
        self._candidates: Dict[str, Candidate] = {}
        self._job, self._runner, self.baseline = job, runner, baseline
        self._metric = GOALS[job.options.goal]

    def begin(self, baseline: Optional[Candidate] = None) -> Result:
        """With another baseline, where the first has not worked."""
        self.baseline = baseline or self.baseline
        try:
            result = self._runner.try_once(self.baseline, is_baseline=True)
        except OutOfTime as spent:
            result = self._runner.outcome(self.baseline, "failed", str(spent))
        return self._keep(self.baseline, result)

    def skip(self, candidate: Candidate, reason: str, held_back: bool = False) -> None:
        result = self._keep(candidate, self._runner.outcome(candidate, "skipped", reason))
        if held_back:
            result.details["held_back"] = True

    def tried(self) -> List[Tuple[Candidate, Result]]:
        return [(self._candidates[name], result) for name, result in self.results.items()]

    def try_once(self, candidate: Candidate) -> Result:
        try:
            result = self._keep(candidate, self._runner.try_once(candidate))
        except OutOfTime as spent:
            self.skip(candidate, str(spent))
            return self.results[candidate.name]
        self._set_speedup(result)
        if result.status == "ok" and candidate.precision != "full" and not self._job.may_be_coarser:
            result.details["held_back"] = True
        return result

    def vary_threads(self) -> None:
        """Fewer threads can be quicker on small models, and on boards with unequal cores."""
        cores = len(os.sched_getaffinity(0))
        best = [each for each in self._leaders() if self.results[each.name].device == "cpu"]
        for each in [each for each in best if "threads" not in each.settings][:_VARIED]:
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
        finalists = self._finalists()
        if not finalists:
            return self.baseline
        beside = [self._candidates[n] for n in self._passed() if n == FUNCTION]
        entrants = list(map(self._entrant, _once_each([self.baseline, *finalists, *beside])))
        self.outcome["alternation"] = run_finals(entrants, self._job, self._metric)
        baseline = entrants[0]
        function = next((each for each in entrants if each.candidate.name == FUNCTION), None)
        for each in entrants:
            self._replace_with_final(each, baseline, function)
        for result in self.results.values():
            if "finalist" not in result.details:  # The baseline's figure has changed.
                self._set_speedup(result)
        rivals = self._in_the_running(entrants)
        others = [each for each in rivals if each is not baseline]
        winner = winner_among(others, baseline if baseline in rivals else None)
        self._note_what_is_open(winner, rivals)
        return winner.candidate

    def ranked(self, winner: Candidate) -> List[Result]:
        order = ("ok", "failed", "skipped")
        best_first = sorted(self.results.values(), key=lambda r: -(r.value("speedup") or 1))
        return sorted(best_first, key=lambda r: (r.variant != winner.name, order.index(r.status)))

    def _keep(self, candidate: Candidate, result: Result) -> Result:
        self._candidates[candidate.name], self.results[candidate.name] = candidate, result
        if candidate == self.baseline and result.status == "ok":
            result.metrics["speedup"] = Metric(1.0)
        return result

    def _set_speedup(self, result: Result) -> None:
        cost, usual = self._cost(result), self._cost(self.results[self.baseline.name])
        if max(cost, usual) < math.inf:
            result.metrics["speedup"] = Metric(usual / cost)

    def _cost(self, result: Result) -> float:
        return self._cost_of(_figures(result), result.device) or math.inf

    def _cost_of(self, figures: Figures, device: Optional[str]) -> Optional[float]:
        """Lower is better. None if this process did not measure it."""
        value = figures.get(self._metric)
        if value and self._metric == "peak_rss_mib":
            value = memory_mib(figures, device)
        return 1 / value if value and kind_of(self._metric).more_is_better else value

    def _passed(self) -> List[str]:
        """Those that may win, best first."""
        results = self.results
        names = [n for n, r in results.items() if r.status == "ok" and "held_back" not in r.details]
        return sorted(names, key=lambda name: self._cost(results[name]))

    def _leaders(self, names: Optional[Sequence[str]] = None) -> List[Candidate]:
        """Without the clear losers."""
        costs = {name: self._cost(self.results[name]) for name in names or self._passed()}
        limit = _CLEAR_LOSER * min(costs.values())
        return [self._candidates[name] for name in costs if costs[name] <= limit]

    def _finalists(self) -> List[Candidate]:
        """The best of those that give up least has a place. With --fps, accuracy comes first."""
        fps, chosen = self._job.bench.settings.fps, []
        by_accuracy = sorted(self._passed(), key=self._inaccuracy) if fps else []
        for _, names in itertools.groupby(by_accuracy, self._inaccuracy):
            rates = {name: self._rate(name) / (fps or 1) for name in names}
            near = [name for name, rate in rates.items() if rate >= 1 / _CLEAR_LOSER]
            chosen += self._leaders(near)[:_MOST_FINALISTS] if near else []
            if max(rates.values()) >= _CLEAR_LOSER:
                break
        else:
            leaders = [each for each in self._leaders() if each != self.baseline]
            better = self._passed()[: self._passed().index(self.baseline.name)]
            hopeful = [*leaders, *map(self._candidates.__getitem__, better)]
            chosen += [*sorted(hopeful, key=self._sacrifice)[:1], *leaders]
        others = [each for each in _once_each(chosen) if each != self.baseline]
        return others if fps else others[:_MOST_FINALISTS]

    def _sacrifice(self, candidate: Candidate) -> Tuple[int, int]:
        is_narrowed = "fixed_shapes" in self.results[candidate.name].details
        return PRECISIONS.index(candidate.precision), is_narrowed

    def _inaccuracy(self, name: str) -> Tuple[float, int]:
        """A coarser form cannot be truly more accurate than the original, whatever it scores."""
        precision = PRECISIONS.index(self._candidates[name].precision)
        accuracy = self.results[name].details["accuracy"]
        loss = accuracy["task"]["loss"] if "task" in accuracy else accuracy.get("error") or 0
        return max(loss, 0) if precision else 0, precision

    def _rate(self, name: str) -> float:
        return self.results[name].value("throughput_per_s") or 0

    def _entrant(self, candidate: Candidate) -> Entrant:
        measurement = self._runner.measurement(candidate, final=True)
        first = self.results[candidate.name]
        measurement.title = candidate.name
        measurement.expected_mib = memory_mib(_figures(first), first.device)
        return Entrant(
            candidate, measurement, self._cost_of, self._cost(first), self._sacrifice(candidate)
        )

    def _in_the_running(self, entrants: List[Entrant]) -> List[Entrant]:
        """With --fps, the most accurate of those that keep it, or else the nearest miss."""
        fps = self._job.bench.settings.fps
        if not fps:
            return entrants
        ran = {each.candidate.name: each for each in entrants if each.costs}
        keepers = [name for name in ran if self._rate(name) >= fps]
        if not keepers:
            return [ran[max(ran, key=self._rate)]] if ran else entrants[:1]
        least = min(map(self._inaccuracy, keepers))
        return [ran[name] for name in keepers if self._inaccuracy(name) == least]

    def _note_what_is_open(self, winner: Entrant, rivals: List[Entrant]) -> None:
        others = [each for each in rivals if each is not winner and each.costs]
        promising = [each for each in others if each.looks_better_than(winner)]
        if promising:
            self.outcome["unproven"] = best_of(promising).candidate.name
        tied = [each for each in others if each not in promising and not each.is_told_from(winner)]
        if tied and len(winner.costs) > 1:
            self.outcome["tied"] = [each.candidate.name for each in tied]

    def _replace_with_final(
        self, entrant: Entrant, baseline: Entrant, function: Optional[Entrant]
    ) -> None:
        first, result = self.results[entrant.candidate.name], entrant.measurement.results()[0]
        result.details.update({"accuracy": first.details["accuracy"], "finalist": True})
        if "build" in first.details:
            result.details["build"] = first.details["build"]
        if "fixed_shapes" in first.details:
            result.details["fixed_shapes"] = first.details["fixed_shapes"]
        self._keep(entrant.candidate, with_task_metric(result))
        if entrant is baseline:
            return
        if not entrant.measurement.is_going:
            explained(result, result)
        for metric, rival in (("speedup", baseline), ("speedup_over_function", function)):
            speedup = entrant.speedup_over(rival) if rival and rival is not entrant else None
            if speedup:
                result.metrics[metric] = speedup


def _figures(result: Result) -> Figures:
    return {name: metric.value for name, metric in result.metrics.items()}


def _once_each(candidates: Sequence[Candidate]) -> List[Candidate]:
    return list({each.name: each for each in candidates}.values())
