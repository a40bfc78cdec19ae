"""Makes what candidates run: the original's reference outputs, and the converted forms."""

import os
from pathlib import Path
from typing import List, Optional

from jetbench.errors import InputError
from jetbench.measure.measurement import Subject
from jetbench.measure.user_inputs import MOST_SAMPLES
from jetbench.measure.workers import failure_details
from jetbench.models import ModelFile
from jetbench.record import Facts
from jetbench.runtimes.installed import Survey
from jetbench.tune.budget import Budget
from jetbench.tune.candidates import EXTRA_OF_LOADER, FORMS, ORIGINAL
from jetbench.tune.workspace import Workspace

_ENDINGS = {
    "h5": ".h5",
    "keras": ".keras",
    "graph_def": ".pb",
    "tflite": ".tflite",
    "onnx": ".onnx",
}
_DISK_FULL = "No space left on device"


class StepFailed(Exception):
    def __init__(self, reason: str, details: Facts) -> None:
        super().__init__(reason)
        self.details = details


class Workshop:
    """Each step has a process of its own, and is done once."""

    def __init__(
        self,
        model: ModelFile,
        original: Subject,
        workspace: Workspace,
        survey: Survey,
        budget: Budget,
        gate: Facts,
        workspace_bytes: int,
    ) -> None:
        self.workspace_bytes = workspace_bytes
        self._model, self._original, self._workspace = model, original, workspace
        self._survey, self._budget, self._gate = survey, budget, gate

    def reference(self, batch: Optional[int]) -> Facts:
        """With the `folder` of its samples, and the request that loads the original `model`."""
        reference: Facts = self._workspace.remembered(
            lambda folder: self._record(folder, batch), "reference", batch
        )
        # Its path may lead through a scratch folder, which a resumed run does not have.
        return {**reference, "model": {**self._request, "runtime": reference["runtime"]}}

    def form(self, name: str, batch: Optional[int]) -> Facts:
        if name in (ORIGINAL, self._model.format):
            return self._as_it_is(self.reference(batch))
        for earlier in filter(None, [FORMS[name].only_after]):
            self.form(earlier, batch)
        source = self.form(FORMS[name].source, batch)
        form: Facts = self._workspace.remembered(
            lambda folder: self._convert(folder, name, source, batch), "form", name, batch
        )
        if "failed" in form:
            raise StepFailed(form["failed"], form["details"])
        return form

    def engine_target(self, loader: str) -> Facts:
        """The GPU and the TensorRT that this loader's engines are tied to."""
        packages = self._packages(EXTRA_OF_LOADER.get(loader))
        trial = self._original.workers.run(
            "asking for TensorRT", "name_engine_target", {"loader": loader, "packages": packages}
        )
        if trial.failure:
            raise StepFailed(trial.failure.message, failure_details(trial))
        target: Facts = trial.reports["target"]
        return target

    def _packages(self, extra: Optional[str]) -> List[str]:
        return list(filter(None, [self._survey.private_folder(extra)]))

    @property
    def _request(self) -> Facts:
        request: Facts = self._original.arguments["model"]
        return request

    def _record(self, folder: Path, batch: Optional[int]) -> Facts:
        inputs = {**self._original.arguments["inputs"], "batch": batch, "most": MOST_SAMPLES}
        arguments = {"model": self._request, "inputs": inputs, "gate": self._gate}
        trial = self._original.workers.run(
            "running the original", "record_reference", {**arguments, "folder": str(folder)}
        )
        if trial.failure is None:
            facts = {"folder": str(folder), "runtime": self._request["runtime"]}
            return {**trial.reports["reference"], **facts}
        require_room(trial.failure.message + trial.output)
        if self._original.falls_back_to_a_session(trial.failure.message):
            return self._record(folder, batch)
        raise StepFailed(trial.failure.message, failure_details(trial))

    def _as_it_is(self, reference: Facts) -> Facts:
        names = {
            side: {each["name"]: each["name"] for each in reference[side]}
            for side in ("inputs", "outputs")
        }
        name = "model" + _ENDINGS.get(self._model.format, "")
        path = os.path.abspath(self._model.path)
        return {"path": path, "name": name, "settings": self._request["settings"], **names}

    def _convert(self, folder: Path, name: str, source: Facts, batch: Optional[int]) -> Facts:
        form, reference = FORMS[name], self.reference(batch)
        arguments = {
            "converter": form.converter,
            "options": form.options,
            "source": {key: value for key, value in source.items() if key != "name"},
            "folder": str(folder),
            "model": reference["model"],
            "reference": reference,
            "calibration": os.path.join(reference["folder"], "calibration.npz"),
            "packages": self._packages(form.extra),
            "workspace_bytes": self.workspace_bytes,
        }
        workers = self._original.workers
        with self._budget.limiting(workers):
            trial = workers.run(f"converting to {name}", "convert_model", arguments)
            if trial.failure and trial.failure.kind == "timeout":
                self._budget.require_time()
        if trial.failure is None:
            converted: Facts = trial.reports["form"]
            return converted
        require_room(trial.failure.message + trial.output)
        reason = f"Converting to {name} failed. {trial.failure.message}"
        return {"failed": reason, "details": {"output": trial.output}}


def require_room(failure_output: str) -> None:
    """A full disk is no verdict on a candidate, and must not be remembered as one."""
    if _DISK_FULL in failure_output:
        raise InputError("The disk is full. Make room, then run the same command to resume.")
