"""Makes what candidates run: the original's reference outputs, and the converted forms."""

import os
from pathlib import Path
from typing import List, Optional

from jetbench.compat import Json
from jetbench.errors import InputError
from jetbench.measure.measurement import Measurement, mark_failed
from jetbench.record import Result
from jetbench.runtimes.catalogue import FORMATS, FORMS, RUNTIMES
from jetbench.runtimes.description import ORIGINAL, Candidate
from jetbench.runtimes.installed import Package
from jetbench.tune.accuracy import accuracy_limits
from jetbench.tune.job import Job

_DISK_FULL = "No space left on device"


class StepFailed(Exception):
    def __init__(self, result: Result) -> None:
        super().__init__(result.reason)
        self.result = result


class Converter:
    """Each step has a process of its own, and is done once."""

    def __init__(self, job: Job) -> None:
        self._job, self._bench = job, job.bench
        self._original = Measurement(job.bench, job.model, job.bench.settings)
        self._request: Json = self._original.arguments["model"]

    @property
    def identity(self) -> Json:
        """By which a drop-in knows the original. The sizes are in the order of the digest."""
        model = self._job.model
        names = {file: os.path.relpath(file, model.path) for file in model.files()}
        return {
            "name": model.name,
            "format": model.format,
            "sha256": self._original.outcome.details["model_sha256"],
            "file_sizes": {"" if n == "." else n: os.path.getsize(f) for f, n in names.items()},
        }

    def reference(self, batch: Optional[int]) -> Json:
        """With the `folder` of its samples, and the request that loads the original `model`."""
        reference = self._job.workspace.remembered(
            lambda folder: self._record(folder, batch), "reference", batch
        )
        # Its path may lead through a scratch folder, which a resumed run does not have.
        return {**reference, "model": {**self._request, "runtime": reference["runtime"]}}

    def form(self, name: str, batch: Optional[int]) -> Json:
        if name in (ORIGINAL, self._job.model.format):
            return self._as_it_is(self.reference(batch))
        for earlier in filter(None, [FORMS[name].only_after]):
            self.form(earlier, batch)
        source = self.form(FORMS[name].source, batch)
        form = self._job.workspace.remembered(
            lambda folder: self._convert(folder, name, source, batch), "form", name, batch
        )
        if "failed" in form:
            raise StepFailed(Result("", name, reason=form["failed"], details=form["details"]))
        return form

    def engine_target(self, candidate: Candidate) -> Json:
        """The GPU and the TensorRT that the candidate's engines are tied to."""
        packages = self._packages(RUNTIMES[candidate.runtime].runs_on)
        arguments = {"loader": candidate.loader, "packages": packages}
        trial = self._bench.run("asking for TensorRT", "name_engine_target", arguments)
        if trial.failure:
            raise StepFailed(mark_failed(Result("", candidate.name), trial))
        return dict(trial.reports["target"])

    def _packages(self, package: Optional[Package]) -> List[str]:
        return list(filter(None, [self._job.installed.private_folder(package)]))

    def _record(self, folder: Path, batch: Optional[int]) -> Json:
        arguments = {
            "model": self._request,
            "inputs": {**self._original.arguments["inputs"], "batch": batch},
            "accuracy": accuracy_limits(self._job, "full"),
            "folder": str(folder),
        }
        trial = self._bench.run("running the original", "record_reference", arguments)
        if trial.failure is None:
            facts = {"folder": str(folder), "runtime": self._request["runtime"]}
            return {**trial.reports["reference"], **facts}
        require_room(trial.failure.message + trial.output)
        if self._original.falls_back_to_a_session(trial.failure.message):
            return self._record(folder, batch)
        failed = Result(self._job.model.name, self._original.outcome.variant)
        raise StepFailed(mark_failed(failed, trial))

    def _as_it_is(self, reference: Json) -> Json:
        names = {
            side: {each["name"]: each["name"] for each in reference[side]}
            for side in ("inputs", "outputs")
        }
        name = "".join(["model", *FORMATS[self._job.model.format].endings[:1]])
        path = os.path.abspath(self._job.model.path)
        return {"path": path, "name": name, "settings": self._request["settings"], **names}

    def _convert(self, folder: Path, name: str, source: Json, batch: Optional[int]) -> Json:
        form, reference = FORMS[name], self.reference(batch)
        arguments = {
            "converter": form.converter,
            "options": form.options,
            "source": {key: value for key, value in source.items() if key != "name"},
            "folder": str(folder),
            "model": reference["model"],
            "reference": reference,
            "calibration": os.path.join(reference["folder"], "calibration.npz"),
            "packages": self._packages(form.package),
            "workspace_bytes": self._job.engine_workspace_bytes,
        }
        timeout_s = self._job.time_left_s()
        trial = self._bench.run(f"converting to {name}", "convert_model", arguments, timeout_s)
        if trial.failure is None:
            return dict(trial.reports["form"])
        if trial.failure.kind == "timeout":
            self._job.time_left_s()  # Raises if it was the budget that ran out.
        require_room(trial.failure.message + trial.output)
        reason = f"Converting to {name} failed. {trial.failure.message}"
        return {"failed": reason, "details": {"output": trial.output}}


def require_room(failure_output: str) -> None:
    """A full disk is no verdict on a candidate, and must not be remembered as one."""
    if _DISK_FULL in failure_output:
        raise InputError("The disk is full. Make room, then run the same command to resume.")
