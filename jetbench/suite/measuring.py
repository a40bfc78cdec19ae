"""The part of a run in which the board is ours: every model's trials, and the second look."""

import os
import time
from functools import partial
from typing import List, Optional

from jetbench.errors import InputError
from jetbench.history.store import Store
from jetbench.measure.bench import Bench
from jetbench.measure.context import Context
from jetbench.record import Record
from jetbench.rules.engine import judge
from jetbench.suite import conditions
from jetbench.suite.config import Suite
from jetbench.suite.deadline import DeadlinePassed
from jetbench.suite.judging import judge_against_baselines
from jetbench.suite.model_trials import ModelTrials

BUILT_IN = "built-in-model"


class Session:
    def __init__(self, suite: Suite, context: Context, store: Store, record: Record) -> None:
        self._suite, self._context, self._store, self._record = suite, context, store, record
        self._night = record.details["night"]
        self._models = [ModelTrials(model) for model in suite.models]

    def measure(self) -> None:
        """Fills the record's results, and judges them unless the board was busy."""
        with self._context.bench() as bench:
            try:
                self._measure_all(bench)
            except DeadlinePassed:
                self._night["deadline_s"] = self._suite.deadline
                for trials in self._models:
                    if not trials.has_figures and all(s.is_going for s in trials.subjects):
                        trials.fail("The deadline passed before it was measured.")
            self._conclude(bench)
        self._record.details["models"] = {each.model.name: each.facts for each in self._models}

    def _measure_all(self, bench: Bench) -> None:
        self._note("busy", conditions.gpu_in_use(bench, self._suite.busy_above))
        bench.measure_idle_power()
        for trials in self._models:
            if not trials.model.path:
                self._save_built_in(trials, bench)
            began = self._cooled(bench)
            trials.measure(bench, self._record.stack, partial(self._provisional, trials))
            self._note("busy", conditions.cpu_in_use(bench, began, self._suite.busy_above))
        # Only these last workers share the memory with SciPy: it takes a verdict to want them.
        doubtful = self._conclude(bench)
        for trials in self._models:
            if trials.model.name in doubtful:
                began = self._cooled(bench)
                trials.measure_again()
                self._note("busy", conditions.cpu_in_use(bench, began, self._suite.busy_above))

    def _conclude(self, bench: Bench) -> List[str]:
        record = self._record
        record.results = [result for trials in self._models for result in trials.results()]
        record.details["telemetry"] = bench.monitor.describe()
        if self._night.get("busy"):
            record.details.update(verdict="skipped", gates=[], changes=[])
            return []
        return judge_against_baselines(record, self._store, self._suite)

    def _save_built_in(self, trials: ModelTrials, bench: Bench) -> None:
        trials.model = trials.model._replace(path=os.path.join(bench.new_folder(), BUILT_IN))
        try:
            self._context.save_built_in_model(trials.model.path)
        except InputError as error:
            trials.fail(str(error))

    def _cooled(self, bench: Bench) -> float:
        self._note("still_warm", conditions.cool_down(self._suite, self._context.root, bench))
        return time.monotonic()

    def _provisional(self, trials: ModelTrials) -> None:
        if trials.has_figures:
            first = Record("infer", board=self._record.board, stack=self._record.stack)
            first.results, first.details = trials.results(), dict(trials.facts)
            self._context.observer.provisional(judge(first, silence=self._context.silence))

    def _note(self, kind: str, sentence: Optional[str]) -> None:
        if sentence:
            self._night.setdefault(kind, []).append(sentence)
