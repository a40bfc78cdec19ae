"""Builds one candidate, times it briefly and checks its outputs."""

import re
from pathlib import Path
from typing import Dict, List, Optional

from jetbench.compat import Json
from jetbench.errors import InputError
from jetbench.measure.measurement import Measurement
from jetbench.models import ModelFile
from jetbench.record import Metric, Result
from jetbench.record.reading import result_from_dict
from jetbench.record.types.result import Accuracy
from jetbench.report.text import shortened
from jetbench.rules.logs.failures import causes_in, causes_of_failure
from jetbench.runtimes.description import ORIGINAL, Candidate
from jetbench.telemetry import MIN_POWER_WINDOW_S
from jetbench.tune.accuracy import accuracy_limits, objection, score_of_the_original
from jetbench.tune.bundle import NATIVE_LOADER, lay_out
from jetbench.tune.converting import Converter
from jetbench.tune.hopeless import NEEDS_ONE_SIZE
from jetbench.tune.job import Job
from jetbench.tune.step_failures import EXHAUSTING, StepFailed, require_room

_BRIEF_CALLS = {"least_s": 0.7, "most_s": 3.0, "calls": 20}
_FINAL_CALLS = {"least_s": 1.5, "most_s": 5.0, "calls": 40}
_TIMED_INPUTS = 4  # More would count against a candidate's memory.
_FELL_BACK = "tftrt-native-fallback"
_LONGEST_REASON = 400
_CLUTTER = re.compile(r"\S*\.jetbench-work/\S*/|(Stateful)?PartitionedCall(_\d+)?/")


class CandidateRunner:
    def __init__(self, job: Job, converter: Converter) -> None:
        self._job, self._converter = job, converter

    def folder_of(self, candidate: Candidate) -> Path:
        return self._job.workspace.place("candidate", candidate.name)

    def try_once(self, candidate: Candidate, is_baseline: bool = False) -> Result:
        """The baseline runs however late it is, and the original is never rejected."""

        def step(folder: Path) -> Json:
            return self._tried(folder, candidate, is_baseline).to_dict()

        def lasts(result: Json) -> bool:
            return result["status"] == "ok" or not (is_baseline or "exhausted" in result)

        workspace = self._job.workspace
        return result_from_dict(
            workspace.remembered(step, "candidate", candidate.name, lasts=lasts)
        )

    def measurement(self, candidate: Candidate, final: bool) -> Measurement:
        """Runs the candidate through its own load.py."""
        bench, model = self._job.bench, ModelFile(str(self.folder_of(candidate)), "tuned")
        # The folder has its own of these.
        settings = bench.settings._replace(imports=(), device=None, outputs=(), fps=None)
        measurement = Measurement(bench, model, settings, candidate.batch)
        plan = dict(_FINAL_CALLS if final else _BRIEF_CALLS)
        for_power_s = (MIN_POWER_WINDOW_S + 0.1) * bench.monitor.measures_power
        if settings.duration_s or for_power_s:
            plan["least_s"] = plan["most_s"] = max(settings.duration_s or 0, for_power_s)
        measurement.arguments["calls"] = plan
        measurement.arguments["inputs"]["most"] = _TIMED_INPUTS
        if self._job.prepared:
            recorded = Path(self._job.prepared.reference["folder"], "inputs.npz")
            measurement.arguments["inputs"]["recorded"] = str(recorded)
        measurement.outcome = self.outcome(candidate)
        return measurement

    def outcome(self, candidate: Candidate, status: str = "ok", reason: str = "") -> Result:
        result = Result(self._job.model.name, candidate.name, status=status, reason=reason or None)
        result.device, result.batch = candidate.device, candidate.batch
        result.details = {"runtime": candidate.runtime, "precision": candidate.precision}
        if candidate.is_split:
            result.details["split"] = True
        return result

    def _tried(self, folder: Path, candidate: Candidate, is_baseline: bool) -> Result:
        if not is_baseline:
            self._job.time_left_s()  # Raises before a build that could then not be tried.
        try:
            manifest = lay_out(folder, candidate, self._job, self._converter)
        except StepFailed as failure:
            return explained(self.outcome(candidate, "failed", str(failure)), failure.result)
        reference = self._converter.reference(candidate.batch)
        narrowed = _narrowed(manifest, reference)
        if narrowed and not reference["has_one_size"]:
            return self.outcome(candidate, "skipped", NEEDS_ONE_SIZE)
        measurement = self.measurement(candidate, final=False)
        is_converted = candidate.form != ORIGINAL
        measurement.arguments["accuracy"] = {
            **accuracy_limits(self._job, candidate.precision),
            "reference": reference["folder"],
            "folder": str(folder),
            "is_two_stage": reference["is_two_stage"],
            "resized": is_converted and reference["takes_other_sizes"] and not narrowed,
            "judged": is_converted and "task" in reference,
            "can_be_rebuilt": candidate.loader == NATIVE_LOADER,
            "is_calibrated": candidate.is_calibrated,
            "left_out": reference["calibrating"] if candidate.is_calibrated else [],
        }
        result = self._measured(measurement, candidate, is_baseline)
        if result.status != "ok":
            return result
        if manifest["build"]:
            result.details["build"] = manifest["build"]
        if narrowed:
            result.details["fixed_shapes"] = narrowed
        return self._judged(result, candidate, is_baseline)

    def _measured(
        self, measurement: Measurement, candidate: Candidate, is_baseline: bool
    ) -> Result:
        is_original = is_baseline and candidate.form == ORIGINAL
        if not is_baseline:
            measurement.timeout_s = self._job.time_left_s()
        try:
            measurement.trial(f"trying {candidate.name}")
        except InputError as error:  # The inputs are those that the original took.
            if is_original:
                raise
            return self.outcome(candidate, "failed", str(error).partition("\n")[0])
        result = measurement.results()[0]
        require_room(f"{result.reason}{result.details.get('output')}")
        if result.details.get("failure") == "timeout" and not is_baseline:
            self._job.time_left_s()  # Raises if it was the budget that ran out.
        if result.status != "ok":
            return result if is_original else explained(result, result)
        if candidate.has_engine and _FELL_BACK in causes_in(measurement.last_output):
            reason = f"It ran as plain TensorFlow. See `jetbench explain {_FELL_BACK}`."
            return self.outcome(candidate, "failed", reason)
        return result

    def _judged(self, result: Result, candidate: Candidate, is_baseline: bool) -> Result:
        reference, accuracy = self._converter.reference(candidate.batch), result.details["accuracy"]
        is_converted, options = candidate.form != ORIGINAL, self._job.options
        if "task" in reference and not is_converted:
            accuracy["task"] = score_of_the_original(reference["task"])
        reason = objection(accuracy, candidate.precision, options)
        accuracy["passed"] = reason is None
        if is_baseline:  # Inputs that prove nothing are the search's to report.
            proven: Accuracy = {**accuracy, "proves_nothing": None}
            reason = objection(proven, candidate.precision, options) if is_converted else None
        if reason:
            result.status, result.reason = "failed", reason
        return with_task_metric(result)


def _narrowed(manifest: Json, reference: Json) -> Dict[str, List[Optional[int]]]:
    """What each input accepts, where that is less than the original does."""
    if not reference["takes_other_sizes"]:
        return {}
    pairs = zip(manifest["inputs"], reference["inputs"])
    return {
        ours["name"]: ours["accepts"]
        for ours, theirs in pairs
        if ours["accepts"] not in (theirs["declared"], [None] * len(theirs["shape"]))
    }


def with_task_metric(result: Result) -> Result:
    task = result.details["accuracy"].get("task")
    if task:
        result.metrics[task["metric"]] = Metric(task["value"], task["low"], task["high"])
    return result


def explained(result: Result, failed: Result) -> Result:
    """A failed candidate names its cause in its reason, and raises no finding of its own."""
    causes = causes_of_failure(failed.details.get("output", ""))
    reason = shortened(" ".join(_CLUTTER.sub("", str(result.reason)).split()), _LONGEST_REASON)
    result.reason = reason + "".join(f" See `jetbench explain {cause}`." for cause in causes[:1])
    if failed.details.get("failure") in EXHAUSTING:
        result.details["exhausted"] = True
    if failed.details.get("unparsed"):
        result.details["unparsed"] = True
    result.details.pop("output", None)
    result.details.pop("failure", None)
    return result
