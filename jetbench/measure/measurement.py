"""One model in one interpreter at one batch size, measured a process at a time."""

import os
from typing import Callable, List, Optional

from jetbench.compat import Json
from jetbench.errors import InputError
from jetbench.launch import Trial, Worker
from jetbench.measure import page_cache, requests
from jetbench.measure.bench import Bench
from jetbench.measure.readings import Reading, memory_mib, read_trial
from jetbench.measure.results import results_of
from jetbench.measure.settings import Settings
from jetbench.models import ModelFile
from jetbench.record import Result
from jetbench.runtimes.catalogue import FORMATS

_KERAS_3_SLOT_ERROR = "has no attribute 'add_slot'"


class Measurement:
    def __init__(
        self, bench: Bench, model: ModelFile, settings: Settings, batch: Optional[int] = None
    ) -> None:
        """Without a batch size, it has the first of the settings'."""
        batch = batch or settings.batches[0]
        self.readings: List[Reading] = []
        self.outcome = Result(model.name, FORMATS[model.format].variant, batch=batch)
        self.outcome.details["model_sha256"] = model.sha256()
        self.timeout_s = settings.timeout_s + (settings.duration_s or 0)
        self.title = ""  # Where it is one of several.
        self.size_mib = model.facts()["size_mib"]
        self.expected_mib: Optional[float] = None  # Of memory, as its last process took.
        self.answers: Json = {}
        self.last_output = ""
        self._bench, self._model, self._settings = bench, model, settings
        self.arguments: Json = {
            "inputs": requests.inputs_request(settings, bench.user_inputs(settings.input), batch),
            "model": requests.model_request(model, settings, bench.stack, bench.new_folder()),
            "calls": requests.calls_plan(settings, bench.monitor.measures_power),
            "other_styles": requests.other_styles_plan(settings),
        }

    @property
    def is_going(self) -> bool:
        """No trial has failed, so another is worth running."""
        return self.outcome.status == "ok"

    def trial(self, label: str) -> None:
        """Add a reading, or end as failed or skipped. Bad input raises InputError."""
        self.get_ready()
        trial = self._bench.run(label, "time_model", self.arguments, self.timeout_s)
        if trial.failure and self.falls_back_to_a_session(trial.failure.message):
            self.trial(label)
        else:
            self.take(trial)

    def start_for_orders(
        self, label: str, watch_memory: Callable[[float], None], waits_when_ready: bool = False
    ) -> Worker:
        """After `get_ready`. A trial that stays for orders, after a few calls of its own."""
        calls = requests.own_calls_plan(self._settings, self._bench.monitor.measures_power)
        arguments = {**self.arguments, "calls": calls, "takes_orders": True}
        arguments["waits_when_ready"] = waits_when_ready
        return self._bench.start(
            label, "time_model", arguments, self.timeout_s, watch_memory=watch_memory
        )

    def take(self, trial: Trial, tally: Optional[str] = None) -> None:
        """The end of `trial`, for one that has ended. `tally` names the calls that count."""
        failure, self.last_output = trial.failure, trial.output
        if failure is None or self._only_the_call_is_missing(trial):
            reading = read_trial(trial, self._bench.monitor, self._bench.idle_power_mw, tally)
            self.readings.append(reading)
            self.expected_mib = memory_mib(reading.figures, reading.device)
            if self.arguments.pop("answers", None):
                self.answers = trial.reports.get("answers", {})
            if failure:
                self.outcome.details["no_first_call"] = failure.message
        elif failure.kind != "input" or self.readings:
            mark_failed(self.outcome, trial)
        elif trial.reports.get("batch_is_fixed") and len(self._settings.batches) > 1:
            self.outcome.status, self.outcome.reason = "skipped", failure.message
        else:
            name = self.outcome.model
            subject = f"{name}: " if self.title == name else f"{self.title} ({name}): "
            raise InputError(subject * bool(self.title) + failure.message)

    def keep_answers(self) -> None:
        """The next trial that ends also sets `answers`; see worker/answers.py."""
        self.arguments["answers"] = os.path.join(self._bench.new_folder(), "answers.npz")

    def get_ready(self) -> None:
        self._bench.before_trial()
        if self._settings.cold:
            self.outcome.details["still_cached_pct"] = 100 * page_cache.evict(self._model.files())
        else:
            page_cache.warm(self._model.files())

    def falls_back_to_a_session(self, error: str) -> bool:
        """Switch to the v1 loader, if that cures this error."""
        request = self.arguments["model"]
        if _KERAS_3_SLOT_ERROR not in error or request["runtime"] != "tf_signature":
            return False
        request["runtime"] = requests.SESSION_RUNTIME
        self.outcome.details.update({"loader": "v1", "loader_reason": error})
        return True

    def trace(self) -> None:
        """One more process, since tracing slows the calls that it watches."""
        is_wanted = self._settings.trace and self._settings.timed_calls
        if not (is_wanted and self.arguments["model"]["tracer"]):
            return
        self._bench.clock.expected_s = None
        scratch = self._bench.new_folder()
        model = requests.with_graph(self.arguments["model"], self._model, scratch)
        arguments = {**self.arguments, "model": model, "scratch": scratch}
        trial = self._bench.run("tracing the ops", "trace_model", arguments, self.timeout_s)
        details = self.outcome.details
        for key in ("graph", "trace"):
            if key in trial.reports:
                details[key] = trial.reports[key]
        if trial.failure:
            details["trace_error"] = trial.failure.message

    def results(self) -> List[Result]:
        """The headline, then the other ways of calling."""
        return results_of(self.outcome, self.readings)

    def _only_the_call_is_missing(self, trial: Trial) -> bool:
        """A load time is still worth having when jetbench's own guess at the inputs fails."""
        assert trial.failure
        settings = self._settings
        user_chose = settings.input or settings.shapes or settings.signature or settings.batch
        loaded = trial.failure.kind == "input" and "load" in trial.phases
        return loaded and not self.arguments["calls"] and not user_chose


def mark_failed(result: Result, trial: Trial) -> Result:
    """With what the rules need to explain the failure."""
    assert trial.failure
    result.status, result.reason = "failed", trial.failure.message
    result.details.update({"failure": trial.failure.kind, "output": trial.output})
    if "keras_versions" in trial.reports:
        result.details["keras_versions"] = trial.reports["keras_versions"]
    return result
