"""The part of a run in which the board is ours: every model's trials, and the second look."""

import contextlib
import os
import time
from typing import Dict, Iterator, List, Union

from jetbench.errors import InputError
from jetbench.history.store import Store
from jetbench.measure.bench import Bench
from jetbench.measure.clock import DeadlinePassed
from jetbench.measure.timing import Timing
from jetbench.profile.sources import without_passwords
from jetbench.profile.timing import ProgramTiming
from jetbench.profile.watching import WatchOptions
from jetbench.record import Record, Result
from jetbench.record.types.details import ModelDetails
from jetbench.runtimes.catalogue import recognise
from jetbench.suite import conditions
from jetbench.suite.config import Suite
from jetbench.suite.judging import judge_against_baselines
from jetbench.suite.model_config import SuiteModel

BUILT_IN = "built-in-model"
# A change in one of these changes the figures, so a regression should name it.
_TELLING_SETTINGS = ("signature", "shape", "cold", "fps", "duration_s")


class SuiteTrials:
    """Whatever goes wrong with one model becomes its failed result."""

    def __init__(self, suite: Suite, bench: Bench, store: Store, record: Record) -> None:
        self._suite, self._bench, self._store, self._record = suite, bench, store, record
        self._incidents = record.details["night"]
        self._timings: Dict[str, Union[Timing, ProgramTiming]] = {}
        self._failures: Dict[str, str] = {}
        for model in suite.models:
            facts: ModelDetails = {"model": {"path": model.path, "format": None}}
            record.details["models"][model.name] = {} if model.command else facts

    def measure(self) -> None:
        """Fills the record's results, and judges them unless the board was busy."""
        with self._bench.sampling():
            try:
                self._measure_all()
            except DeadlinePassed:
                self._incidents["deadline_s"] = self._suite.deadline
                for name in (m.name for m in self._suite.models if self._is_untouched(m.name)):
                    self._failures.setdefault(name, "The deadline passed before it was measured.")
            self._conclude()

    def _measure_all(self) -> None:
        for sentence in conditions.gpu_in_use(self._bench, self._suite.busy_above):
            self._incidents.setdefault("busy", []).append(sentence)
        self._bench.measure_idle_power()
        for model in self._suite.models:
            with self._alone(model.name):
                (self._time_program if model.command else self._time)(model)
        for name in dict.fromkeys(self._conclude()):
            with self._alone(name):
                self._timings[name].run_again()

    def _time_program(self, entry: SuiteModel) -> None:
        options = WatchOptions(use=entry.use, folder=self._suite.folder)
        timing = ProgramTiming(self._bench, entry.command, options, entry.settings, entry.name)
        self._timings[entry.name], self._record.details["models"][entry.name] = (
            timing,
            timing.details,
        )
        timing.outcome.details["settings"] = {
            "command": without_passwords(" ".join(entry.command)),
            "use": ", ".join(entry.use) or "None",
            "duration_s": str(entry.settings.duration_s),
        }
        timing.run()

    def _time(self, model: SuiteModel) -> None:
        bench, record, settings = self._bench, self._record, model.settings
        path = model.path or os.path.join(bench.new_folder(), BUILT_IN)
        if not model.path:
            bench.prepare("saving the built-in model", "save_example", {"path": path})
        file = recognise(path)
        record.details["models"][model.name] = {
            "model": file.facts(),
            "method": bench.method(settings),
        }
        timing = self._timings[model.name] = Timing(bench, file, settings, model.name)
        described = {name: str(getattr(settings, name)) for name in _TELLING_SETTINGS}
        for each in timing.measurements:
            each.outcome.model, each.outcome.details["settings"] = model.name, described
        timing.run(provisional=record.of_model(model.name))

    @contextlib.contextmanager
    def _alone(self, name: str) -> Iterator[None]:
        """Cools the board first, and notes who else used it meanwhile."""
        for sentence in conditions.cool_down(self._suite, self._bench):
            self._incidents.setdefault("still_warm", []).append(sentence)
        began = time.monotonic()
        try:
            yield
        except (InputError, OSError) as error:
            self._failures[name] = str(error)
        for sentence in conditions.cpu_in_use(self._bench, began, self._suite.busy_above):
            self._incidents.setdefault("busy", []).append(sentence)

    def _is_untouched(self, name: str) -> bool:
        return name not in self._timings or self._timings[name].is_untouched

    def _conclude(self) -> List[str]:
        """Gives the models to measure again."""
        record = self._record
        record.results = [r for model in self._suite.models for r in self._results(model.name)]
        record.details["telemetry"] = self._bench.monitor.describe()
        if self._incidents.get("busy"):
            record.details.update({"verdict": "skipped", "gates": [], "changes": []})
            return []
        return judge_against_baselines(record, self._store, self._suite)

    def _results(self, name: str) -> List[Result]:
        if name not in self._failures:
            return self._timings[name].results()
        reason = self._failures[name]
        return [Result(name, "none", status="failed", reason=reason, details={"failure": "input"})]
