"""The part of a run in which the board is ours: every model's trials, and the second look."""

import contextlib
import os
import time
from typing import Dict, Iterator, List, Union

from jetbench.errors import InputError
from jetbench.history.store import Store
from jetbench.measure.bench import Bench
from jetbench.measure.clock import DeadlinePassed
from jetbench.measure.settings import Settings
from jetbench.measure.timing import Timing
from jetbench.measure.together import GroupTiming, Member
from jetbench.models import ModelFile
from jetbench.profile.sources import without_passwords
from jetbench.profile.timing import ProgramTiming
from jetbench.profile.watching import WatchOptions
from jetbench.record import Record, Result, headline
from jetbench.record.types.details import ModelDetails
from jetbench.runtimes.catalogue import recognise
from jetbench.suite import conditions
from jetbench.suite.config import Suite
from jetbench.suite.judging import judge_against_baselines
from jetbench.suite.live import LiveCheck
from jetbench.suite.model_config import SuiteModel
from jetbench.suite.reference import reference_ms

BUILT_IN = "built-in-model"
# A change in one of these changes the figures, so a regression should name it.
_TELLING_SETTINGS = ("signature", "shape", "cold", "fps", "duration_s")


class SuiteTrials:
    """Whatever goes wrong with one model becomes its failed result."""

    def __init__(self, suite: Suite, bench: Bench, store: Store, record: Record) -> None:
        self._suite, self._bench, self._store, self._record = suite, bench, store, record
        self._incidents = record.details["night"]
        self._timings: Dict[str, Union[Timing, ProgramTiming, GroupTiming]] = {}
        self._files: Dict[str, ModelFile] = {}
        self._failures: Dict[str, str] = {}
        for model in suite.models:
            facts: ModelDetails = {"model": {"path": model.path, "format": None}}
            if model.members:
                facts = {"members": list(model.members)}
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
        in_groups = {name for each in self._suite.models for name in each.members}
        entries = [each for each in self._suite.models if each.name not in in_groups]
        for entry in entries:
            time_it = self._time_group if entry.members else self._time
            with self._alone(entry):
                (self._time_program if entry.command else time_it)(entry)
        doubtful = self._conclude()
        if self._suite.live and not self._incidents.get("busy"):
            for entry in entries:
                self._check_live(entry)
            doubtful = self._conclude() if "live" in self._record.details else doubtful
        for entry in entries:
            if {entry.name, *entry.members} & set(doubtful):
                with self._alone(entry):
                    self._timings[entry.name].run_again()

    def _check_live(self, entry: SuiteModel) -> None:
        result = headline(self._record.of_model(entry.name))
        if not (entry.path and result):
            return
        check = LiveCheck(self._suite, self._store, self._record, result)
        model = self._files[entry.name]
        if check.has_changed:
            try:
                comparison = check.compare(model, entry.settings, self._bench)
                self._record.details.setdefault("live", {})[entry.name] = comparison
            except (InputError, OSError) as error:
                self._incidents.setdefault("not_compared", {})[entry.name] = str(error)
        with contextlib.suppress(OSError):  # A night that needs the copy says that it is missing.
            check.keep(model)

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

    def _time(self, entry: SuiteModel) -> None:
        name, file, settings = self._member(entry)
        timing = self._timings[name] = Timing(self._bench, file, settings, name)
        for each in timing.measurements:
            each.outcome.model, each.outcome.details["settings"] = name, _described(settings)
        timing.run(provisional=self._record.of_model(name))

    def _time_group(self, entry: SuiteModel) -> None:
        members = [self._member(m) for m in self._suite.models if m.name in entry.members]
        timing = GroupTiming(self._bench, entry.name, members, entry.settings)
        self._timings.update(dict.fromkeys([entry.name, *entry.members], timing))
        company = ", ".join(f"{each.name} at {each.settings.fps or 'max'}" for each in members)
        for each, member in zip(timing.measurements, members):
            each.outcome.details["settings"] = {**_described(member.settings), "company": company}
        timing.run()

    def _member(self, entry: SuiteModel) -> Member:
        bench = self._bench
        path = entry.path or os.path.join(bench.new_folder(), BUILT_IN)
        if not entry.path:
            bench.prepare("saving the built-in model", "save_example", {"path": path})
        file = self._files[entry.name] = recognise(path)
        details: ModelDetails = {"model": file.facts(), "method": bench.method(entry.settings)}
        self._record.details["models"][entry.name] = details
        return Member(entry.name, file, entry.settings)

    @contextlib.contextmanager
    def _alone(self, entry: SuiteModel) -> Iterator[None]:
        """Cools the board first, and notes how fast it was and who else used it meanwhile."""
        for sentence in conditions.cool_down(self._suite, self._bench):
            self._incidents.setdefault("still_warm", []).append(sentence)
        began, names = time.monotonic(), [entry.name, *entry.members]

        def time_the_reference() -> None:
            references, ms = self._record.details.setdefault("references", {}), reference_ms()
            for name in names:
                references.setdefault(name, {"ms": []})["ms"].append(ms)

        usual, self._bench.before_trial = self._bench.before_trial, time_the_reference
        try:
            yield
            time_the_reference()
        except (InputError, OSError) as error:
            self._failures.update(dict.fromkeys(names, str(error)))
        self._bench.before_trial = usual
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
            return [each for each in self._timings[name].results() if each.model == name]
        reason = self._failures[name]
        return [Result(name, "none", status="failed", reason=reason, details={"failure": "input"})]


def _described(settings: Settings) -> Dict[str, str]:
    return {name: str(getattr(settings, name)) for name in _TELLING_SETTINGS}
