"""Builds one candidate, times it briefly and checks its outputs."""

import os
from pathlib import Path

from jetbench.compat import Json
from jetbench.measure.measurement import Measurement
from jetbench.models import ModelFile
from jetbench.record import Result
from jetbench.record.reading import result_from_dict
from jetbench.report.text import shortened
from jetbench.rules.logs.failures import causes_of_failure
from jetbench.runtimes.description import Candidate
from jetbench.telemetry import MIN_POWER_WINDOW_S
from jetbench.tune.accuracy import accuracy_limits, objection
from jetbench.tune.bundle import lay_out
from jetbench.tune.converting import Converter, StepFailed, require_room
from jetbench.tune.job import Job

_BRIEF_CALLS = {"least_s": 0.7, "most_s": 3.0, "calls": 20}
_FINAL_CALLS = {"least_s": 1.5, "most_s": 5.0, "calls": 40}
_TIMED_INPUTS = 4  # More would count against a candidate's memory.
_LONGEST_REASON = 400


class CandidateRunner:
    def __init__(self, job: Job, converter: Converter) -> None:
        self._job, self._converter = job, converter

    def folder_of(self, candidate: Candidate) -> Path:
        return self._job.workspace.place("candidate", candidate.name)

    def try_once(self, candidate: Candidate, is_baseline: bool = False) -> Result:
        """The baseline runs however late it is, and is never rejected."""

        def step(folder: Path) -> Json:
            return self._tried(folder, candidate, is_baseline).to_dict()

        return result_from_dict(self._job.workspace.remembered(step, "candidate", candidate.name))

    def measurement(self, candidate: Candidate, final: bool) -> Measurement:
        """Runs the candidate through its own load.py."""
        bench, model = self._job.bench, ModelFile(str(self.folder_of(candidate)), "tuned")
        # The folder has its own of these.
        settings = bench.settings._replace(imports=(), device=None, shape=None)
        measurement = Measurement(bench, model, settings, candidate.batch)
        plan = dict(_FINAL_CALLS if final else _BRIEF_CALLS)
        if bench.monitor.measures_power:
            plan["least_s"] = plan["most_s"] = MIN_POWER_WINDOW_S + 0.1
        measurement.arguments["calls"] = plan
        measurement.arguments["inputs"]["most"] = _TIMED_INPUTS
        measurement.outcome = self.outcome(candidate)
        return measurement

    def outcome(self, candidate: Candidate, status: str = "ok", reason: str = "") -> Result:
        result = Result(self._job.model.name, candidate.name, status=status, reason=reason or None)
        result.device, result.batch = candidate.device, candidate.batch
        result.details = {"runtime": candidate.runtime, "precision": candidate.precision}
        return result

    def _tried(self, folder: Path, candidate: Candidate, is_baseline: bool) -> Result:
        try:
            lay_out(folder, candidate, self._job, self._converter)
        except StepFailed as failure:
            return explained(self.outcome(candidate, "failed", str(failure)), failure.result)
        samples = self._converter.reference(candidate.batch)["folder"]
        measurement = self.measurement(candidate, final=False)
        measurement.arguments["accuracy"] = {
            **accuracy_limits(self._job, candidate.precision),
            "inputs": os.path.join(samples, "inputs.npz"),
            "expected": os.path.join(samples, "expected.npz"),
            "folder": str(folder),
        }
        if not is_baseline:
            measurement.timeout_s = self._job.time_left_s()
        measurement.trial(f"trying {candidate.name}")
        result = measurement.results()[0]
        require_room(f"{result.reason}{result.details.get('output')}")
        if is_baseline:
            return result
        if result.details.get("failure") == "timeout":
            self._job.time_left_s()  # Raises if it was the budget that ran out.
        if result.status != "ok":
            return explained(result, result)
        result.reason = objection(result.details["accuracy"])
        result.status = "failed" if result.reason else "ok"
        return result


def explained(result: Result, failed: Result) -> Result:
    """A failed candidate names its cause in its reason, and raises no finding of its own."""
    causes = causes_of_failure(failed.details.get("output", ""))
    reason = shortened(" ".join(str(result.reason).split()), _LONGEST_REASON)
    result.reason = reason + "".join(f" See `jetbench explain {cause}`." for cause in causes[:1])
    result.details.pop("output", None)
    result.details.pop("failure", None)
    return result
