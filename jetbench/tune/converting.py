"""Makes what candidates run: the original's reference outputs, and the converted forms."""

import os
from pathlib import Path
from typing import List, Optional

from jetbench.compat import Json
from jetbench.measure.measurement import Measurement, mark_failed
from jetbench.record import Result
from jetbench.runtimes.catalogue import FORMATS, FORMS, RUNTIMES, runtime_of
from jetbench.runtimes.description import ORIGINAL, Candidate, Form
from jetbench.runtimes.installed import Package
from jetbench.runtimes.tensorrt import FOR_THE_PARSER
from jetbench.tune.accuracy import accuracy_limits
from jetbench.tune.engine_forms import native_engine, within_another_runtime
from jetbench.tune.job import Job
from jetbench.tune.step_failures import EXHAUSTING, StepFailed, failed_form, require_room
from jetbench.tune.subjects import Subject, for_splitting, whole_model

_FOR_CONVERTERS = ("inputs", "outputs", "folder", "takes_other_sizes")
NO_GPU = {"CUDA_VISIBLE_DEVICES": "-1"}


class Converter:
    """Each step has a process of its own, and is done once."""

    def __init__(self, job: Job) -> None:
        self._job, self._bench = job, job.bench
        self._original = Measurement(job.bench, job.model, job.bench.settings)
        runtime = runtime_of(job.model)
        self._request: Json = self._original.arguments["model"]
        self._request["packages"] = self._packages(runtime and runtime.runs_on)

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

    def whole(self, batch: Optional[int], is_fixed: bool = False) -> Subject:
        return whole_model(self.reference(batch), self._job.model, is_fixed)

    def split(self, batch: Optional[int]) -> Json:
        """The form of worker/converters/split.py. Raises StepFailed."""
        whole = for_splitting(self.whole(batch))
        return self._made("split", Form("split", ORIGINAL), whole, self._as_it_is(whole))

    def form(self, name: str, subject: Subject) -> Json:
        """With the `shapes` that it takes, and its `rows`, as in Subject."""
        if name in (ORIGINAL, subject.model.format, subject.is_already):
            return self._as_it_is(subject)
        form = FORMS[name]
        earlier = form.only_after and self.form(form.only_after, subject)["path"]
        is_read = form.also_reads == subject.model.format
        source = {**self.form(ORIGINAL if is_read else form.source, subject), "earlier": earlier}
        return {**self._made(name, form, subject, source), **_taken_by(subject)}

    def _made(self, name: str, form: Form, subject: Subject, source: Json) -> Json:
        made = self._job.workspace.remembered(
            lambda folder: self._convert(folder, name, form, source, subject),
            "form",
            name,
            subject.key,
            lasts=lambda made: made.get("details", {}).get("failure") not in EXHAUSTING,
        )
        if "failed" in made:
            raise StepFailed(Result("", name, reason=made["failed"], details=made["details"]))
        return made

    def engine_target(self, candidate: Candidate) -> Json:
        """The GPU and the TensorRT that the candidate's engines are tied to."""
        packages = self._packages(RUNTIMES[candidate.runtime].runs_on)
        arguments = {"loader": candidate.loader, "packages": packages}
        trial = self._bench.run("asking for TensorRT", "name_engine_target", arguments)
        if trial.failure:
            raise StepFailed(mark_failed(Result("", candidate.name), trial))
        return dict(trial.reports["target"])

    def _packages(self, *packages: Optional[Package]) -> List[str]:
        return list(filter(None, map(self._job.installed.private_folder, packages)))

    def _record(self, folder: Path, batch: Optional[int]) -> Json:
        settings = self._bench.settings
        arguments = {
            "model": self._request,
            "inputs": {**self._original.arguments["inputs"], "batch": batch},
            "accuracy": accuracy_limits(self._job, "full"),
            "labels": self._job.labels,
            "kept_outputs": [] if self._job.model.format == "graph_def" else settings.outputs,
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

    def _as_it_is(self, subject: Subject) -> Json:
        reference = subject.reference
        names = {
            side: {each["name"]: each["name"] for each in reference[side]}
            for side in ("inputs", "outputs")
        }
        return {
            "path": os.path.abspath(subject.model.path),
            "name": "".join(["model", *FORMATS[subject.model.format].endings[:1]]),
            "settings": reference["model"]["settings"],
            "shapes": {each["name"]: each["declared"] for each in reference["inputs"]},
            "rows": None,
            **names,
        }

    def _convert(self, folder: Path, name: str, form: Form, source: Json, subject: Subject) -> Json:
        reference = subject.reference
        arguments = {
            "converter": form.converter,
            "options": form.options,
            "source": {key: source[key] for key in ("path", "inputs", "outputs", "settings")},
            "earlier": source.get("earlier"),
            "folder": str(folder),
            "model": reference["model"],
            "reference": {k: reference.get(k) for k in _FOR_CONVERTERS},
            "calibration": os.path.join(reference["folder"], "calibration.npz"),
            "packages": self._packages(form.package, form.also_needs),
            "workspace_bytes": self._job.engine_workspace_bytes,
            "min_score": self._job.options.min_score,
            "opsets": self._job.opsets,
            **_taken_by(subject),
        }
        if form.source == FOR_THE_PARSER:
            return native_engine(self._job, name, source, arguments)
        if form.is_build:
            return within_another_runtime(self._job, name, arguments)
        timeout_s, bench = self._job.time_left_s(), self._bench
        if form.hides_gpu and self._job.installed.gpu:
            bench = bench.under(bench.python, {**bench.environment, **NO_GPU})
        trial = bench.run(f"converting to {name}", "convert_model", arguments, timeout_s)
        if trial.failure is None:
            return dict(trial.reports["form"])
        if trial.failure.kind == "timeout":
            self._job.time_left_s()  # Raises if it was the budget that ran out.
        reason = trial.failure.message
        if name == "split" and trial.failure.kind != "input":
            reason = f"Splitting it failed. {reason}"
        elif name != "split":
            reason = f"Converting to {name} failed. {reason}"
        if trial.failure.kind == "oom-kill" and self._job.installed.tensorrt:
            reason += " `jetbench prepare` converts on a machine with more."
        return failed_form(reason, trial)


def _taken_by(subject: Subject) -> Json:
    return {"shapes": subject.shapes, "rows": subject.rows}
