"""Builds one candidate, times it briefly and holds it against the accuracy gate."""

import contextlib
import os
from pathlib import Path
from typing import Optional

from jetbench.measure.bench import Bench
from jetbench.measure.measurement import Subject
from jetbench.measure.settings import Settings
from jetbench.models import ModelFile
from jetbench.record import Facts, Record, Result
from jetbench.record.reading import record_from_dict
from jetbench.rules.logs.failures import causes_of_failure
from jetbench.runtimes.installed import Survey
from jetbench.telemetry import MIN_POWER_WINDOW_S
from jetbench.tune.accuracy import Gate, objection
from jetbench.tune.budget import Budget
from jetbench.tune.bundle import lay_out
from jetbench.tune.candidates import Candidate
from jetbench.tune.converting import StepFailed, Workshop, require_room
from jetbench.tune.workspace import Workspace

_SCREENING_CALLS = {"least_s": 0.7, "most_s": 3.0, "calls": 20}
_FINAL_CALLS = {"least_s": 1.5, "most_s": 5.0, "calls": 40}
_TIMED_INPUTS = 4  # More would count against a candidate's memory.
_LONGEST_REASON = 400


class Screener:
    def __init__(
        self,
        model: ModelFile,
        settings: Settings,
        bench: Bench,
        workspace: Workspace,
        workshop: Workshop,
        survey: Survey,
        gate: Gate,
    ) -> None:
        self._model, self._settings, self._bench = model, settings, bench
        self._workspace, self._workshop = workspace, workshop
        self._survey, self._gate = survey, gate

    def folder_of(self, candidate: Candidate) -> Path:
        return self._workspace.place("candidate", candidate.name)

    def screen(self, candidate: Candidate, budget: Optional[Budget]) -> Result:
        """Without a budget it runs however late it is."""

        def step(folder: Path) -> Facts:
            return Record("tune", results=[self._screen(folder, candidate, budget)]).to_dict()

        stored = self._workspace.remembered(step, "candidate", candidate.name)
        return record_from_dict(stored).results[0]

    def subject(self, candidate: Candidate, final: bool) -> Subject:
        """Runs the candidate through its own load.py."""
        subject = Subject(
            self._bench,
            ModelFile(str(self.folder_of(candidate)), "tuned"),
            self._settings._replace(imports=(), device=None, shape=None),  # The folder has its own.
            self._survey.stack,
            with_calls=True,
            batch=candidate.batch,
        )
        plan = dict(_FINAL_CALLS if final else _SCREENING_CALLS)
        if self._bench.monitor.measures_power:
            plan["least_s"] = plan["most_s"] = MIN_POWER_WINDOW_S + 0.1
        subject.arguments["calls"] = plan
        subject.arguments["inputs"]["most"] = _TIMED_INPUTS
        subject.outcome = self.outcome(candidate)
        return subject

    def outcome(
        self, candidate: Candidate, status: str = "ok", reason: Optional[str] = None
    ) -> Result:
        details = {"runtime": candidate.runtime, "precision": candidate.precision}
        return Result(
            self._model.name,
            candidate.name,
            device=candidate.device,
            batch=candidate.batch,
            status=status,
            reason=reason,
            details=details,
        )

    def _screen(self, folder: Path, candidate: Candidate, budget: Optional[Budget]) -> Result:
        try:
            reference = self._workshop.reference(candidate.batch)
            self._lay_out(folder, candidate, reference)
            subject = self.subject(candidate, final=False)
            subject.arguments["gate"] = {
                **self._gate.request(candidate.precision),
                "inputs": os.path.join(reference["folder"], "inputs.npz"),
                "expected": os.path.join(reference["folder"], "expected.npz"),
                "folder": str(folder),
            }
            with budget.limiting(subject.workers) if budget else contextlib.ExitStack():
                subject.trial(f"screening {candidate.name}")
        except StepFailed as failure:
            return explained(self.outcome(candidate, "failed", str(failure)), failure.details)
        result = subject.results()[0]
        if result.status != "ok":
            require_room(f"{result.reason}{result.details['output']}")
            if budget and result.details["failure"] == "timeout":
                budget.require_time()
            return explained(result, result.details) if budget else result
        reason = objection(result.details["accuracy"])
        if reason and budget:
            result.status, result.reason = "failed", reason
        return result

    def _lay_out(self, folder: Path, candidate: Candidate, reference: Facts) -> None:
        form = self._workshop.form(candidate.form, candidate.batch)
        gate = self._gate.request(candidate.precision)
        accuracy = {name: gate[name] for name in ("tolerance", "score_threshold")}
        facts: Facts = {"accuracy": accuracy, "built_for": None}
        if candidate.has_engine:
            limit = {"workspace_bytes": self._workshop.workspace_bytes}
            candidate = candidate._replace(settings={**candidate.settings, **limit})
            facts["built_for"] = self._workshop.engine_target(candidate.loader)
        # Only TensorFlow runs the user's layers and ops, and a converted layer is plain ops.
        imports = [
            name
            for name in self._settings.imports
            if candidate.runtime == "tensorflow"
            and (candidate.loader == "tf_keras" or self._model.format not in ("h5", "keras"))
        ]
        lay_out(folder, candidate, form, reference, self._survey, imports, facts)


def explained(result: Result, details: Facts) -> Result:
    """A failed candidate names its cause in its reason, and raises no finding of its own."""
    causes = causes_of_failure(details.get("output", ""))
    reason = " ".join(str(result.reason).split())
    if len(reason) > _LONGEST_REASON:
        reason = f"{reason[:_LONGEST_REASON]} ..."
    result.reason = reason + "".join(f" See `jetbench explain {cause}`." for cause in causes[:1])
    result.details = {k: v for k, v in result.details.items() if k not in ("output", "failure")}
    return result
