"""The trials of one of a suite's models. Whatever goes wrong with it becomes a failed result."""

import contextlib
from typing import Callable, Iterator, List, Optional

from jetbench.errors import InputError
from jetbench.measure.bench import Bench
from jetbench.measure.measurement import Subject
from jetbench.models import recognise
from jetbench.record import Facts, Result
from jetbench.suite.model_config import SuiteModel

_MOST_UNASKED_RUNS = 5  # As for infer.
# A change in one of these changes the figures, so a regression should name it.
_TELLING_SETTINGS = ("signature", "shape", "cold", "fps", "duration_s")


class ModelTrials:
    def __init__(self, model: SuiteModel) -> None:
        self.model = model
        self.subjects: List[Subject] = []
        self.facts: Facts = {"model": {"path": model.path, "format": None}}
        self._runs = 0
        self._failure: Optional[str] = None

    def measure(self, bench: Bench, stack: Facts, after_first_trial: Callable[[], None]) -> None:
        settings = self.model.settings
        if self._failure:
            return
        with self._failing_alone():
            self._prepare(bench, stack)
            began_s, runs = bench.clock.elapsed_s, settings.runs
            while self._going() and (runs is None or self._runs < runs):
                self._runs += 1
                self._round(f"process {self._runs}" + (f" of {runs}" if runs else ""))
                if self._runs == 1:
                    fitting = int(settings.budget_s / (bench.clock.elapsed_s - began_s))
                    runs = runs or max(1, min(_MOST_UNASKED_RUNS, fitting))
                    after_first_trial()
            if self.model.with_calls and settings.trace:
                for subject in self._going()[:1]:
                    subject.trace()
            if all(subject.outcome.status == "skipped" for subject in self.subjects):
                raise InputError(self.subjects[0].outcome.reason)

    def measure_again(self) -> None:
        """As many processes once more. `first_runs` tells the gate where they begin."""
        for subject in self.subjects:
            subject.outcome.details["first_runs"] = self._runs
        with self._failing_alone():
            for done in range(self._runs):
                self._round(f"measuring again, process {done + 1} of {self._runs}")

    def fail(self, reason: str) -> None:
        self._failure = self._failure or reason

    @property
    def has_figures(self) -> bool:
        return any(subject.readings for subject in self._going())

    def results(self) -> List[Result]:
        """With more than one process this imports SciPy, so it waits for the workers to end."""
        if self._failure:
            details = {"failure": "input"}
            name = self.model.name
            return [Result(name, "none", status="failed", reason=self._failure, details=details)]
        subjects = sorted(self.subjects, key=lambda subject: subject.outcome.status == "skipped")
        return [result for subject in subjects for result in subject.results()]

    def _prepare(self, bench: Bench, stack: Facts) -> None:
        file, settings = recognise(self.model.path), self.model.settings
        self.facts = {"model": file.facts(), "method": bench.method(settings)}
        described = {"settings": {name: str(getattr(settings, name)) for name in _TELLING_SETTINGS}}
        for batch in settings.batches:
            subject = Subject(
                bench, file, settings, stack, with_calls=self.model.with_calls, batch=batch
            )
            subject.outcome.model = self.model.name
            subject.outcome.details.update(described)
            self.subjects.append(subject)

    def _round(self, label: str) -> None:
        for subject in self._going():
            subject.trial(f"{self.model.name}, {label}")

    def _going(self) -> List[Subject]:
        return [] if self._failure else [subject for subject in self.subjects if subject.is_going]

    @contextlib.contextmanager
    def _failing_alone(self) -> Iterator[None]:
        try:
            yield
        except (InputError, OSError) as error:
            self.fail(str(error))
