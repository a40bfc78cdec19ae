"""One run of `jetbench tune`, from the user's model to the folder."""

import os
import shutil
from pathlib import Path

from jetbench.compat import Json
from jetbench.errors import InputError
from jetbench.measure.bench import Bench
from jetbench.measure.settings import Settings
from jetbench.models import ModelFile
from jetbench.models.input_file import command_in
from jetbench.models.pictures import pictures_in
from jetbench.record import Record, Result
from jetbench.record.headlines import is_undecided
from jetbench.record.types.details import TunedTask, Tuning
from jetbench.runtimes.catalogue import FORMATS, runtime_of
from jetbench.runtimes.description import ORIGINAL, Candidate
from jetbench.tune.converting import Converter, StepFailed
from jetbench.tune.destination import checked_destination, publish
from jetbench.tune.installing import find_installed, install_missing
from jetbench.tune.job import Job
from jetbench.tune.labels import prepared_labels
from jetbench.tune.lineup import try_all
from jetbench.tune.needed_inputs import require_telling_inputs
from jetbench.tune.options import GOALS, TuneOptions
from jetbench.tune.search import OUT_OF_TIME, Search
from jetbench.tune.trying import CandidateRunner
from jetbench.tune.workspace import open_workspace
from jetbench.version import __version__

_STEPS_FORMAT = 3  # Raise it when a step remembers something new.
# TensorRT's default is all of the GPU's memory, which on a Jetson is all of the board's.
_MOST_WORKSPACE_MIB = 1024
_WORKSPACE_SHARE = 0.25


def run_tuning(model: ModelFile, out: str, options: TuneOptions, bench: Bench) -> Record:
    if model.format == "tuned":
        raise InputError(f"{model.path} is tuned already. Give the original model.")
    if len(bench.settings.batches) > 1 and options.goal != "throughput":
        raise InputError("Several batch sizes can only be weighed with --goal throughput.")
    require_telling_inputs(model, options, bench.settings)
    record = bench.new_record("tune", model)
    record.details["tuning"] = _asked(options, bench.settings)
    try:
        destination = checked_destination(out)
        identity = _identity(model, options, bench, record)
        with open_workspace(destination, identity) as workspace, bench.sampling():
            if options.goal == "energy" and not bench.monitor.measures_power:
                why = bench.monitor.describe()["unknown"]["power_mw"]
                raise InputError(f"--goal energy needs the board's power, which is unknown: {why}.")
            # Bad labels are refused before any download.
            labels = prepared_labels(options.labels, bench)
            if options.install:
                installed = install_missing(bench, options.runtimes, model)
                record.details["tuning"]["not_installed"] = dict(installed.failures)
            else:
                installed = find_installed(bench)
            free_mib = record.board.get("memory", {}).get("available_mib", _MOST_WORKSPACE_MIB)
            engine_bytes = int(min(_MOST_WORKSPACE_MIB, free_mib * _WORKSPACE_SHARE)) * 2**20
            job = Job(model, options, bench, workspace, installed, engine_bytes, labels)
            _tune(job, record, destination)
    except OSError as error:
        raise InputError(
            f"Cannot write the result for {out}: {error.strerror or error}. "
            "Mend that, then run the same command to resume."
        ) from error
    return bench.judge(record)


def _asked(options: TuneOptions, settings: Settings) -> Tuning:
    tuning = Tuning(goal=options.goal, metric=GOALS[options.goal], budget_s=settings.budget_s)
    if options.invocation:
        tuning["arguments"] = list(options.invocation)
    if options.min_score:
        tuning["min_score"] = options.min_score
    if settings.fps:
        tuning["fps"] = settings.fps
    return tuning


def _identity(model: ModelFile, options: TuneOptions, bench: Bench, record: Record) -> object:
    """All that would make earlier steps wrong to reuse."""
    settings = bench.settings
    named = options.comparison, options.labels, settings.input
    files = [*model.files(), *settings.imports, *filter(None, named)]
    if settings.input and os.path.isdir(settings.input):
        files += pictures_in(settings.input)
    files = list(filter(os.path.isfile, files))
    stamps = [(os.path.abspath(f), os.path.getsize(f), os.path.getmtime(f)) for f in files]
    packages = [
        record.stack.get(name) for name in ("python", "tensorflow", "protobuf", "environment")
    ]
    board = [record.board.get(name) for name in ("power_mode", "clocks_pinned")]
    asked = (
        settings._replace(budget_s=0, runs=None, fps=None),
        options._replace(runtimes=(), invocation=()),
    )
    return __version__, _STEPS_FORMAT, stamps, packages, board, asked


def _tune(job: Job, record: Record, destination: Path) -> None:
    converter, tuning = Converter(job), record.details["tuning"]
    try:
        reference = converter.reference(job.bench.settings.batches[0])
    except StepFailed as failure:
        if failure.result.details["failure"] == "input":
            raise InputError(str(failure)) from None
        record.results = [failure.result]
        return
    runner, baseline = CandidateRunner(job, converter), _baseline(job, reference)
    tuning.update({"baseline": baseline.name, "checked_samples": reference["checked_samples"]})
    _note_task_and_outputs(tuning, reference, job.options)
    search, winner = Search(job, runner, baseline), baseline
    try:
        if search.begin().status == "ok":
            doubt = _doubt(job, reference, search.results[baseline.name])
            if doubt:
                tuning["doubt"] = doubt
            else:
                try_all(job, search, converter, baseline, tuning)
            winner = search.decide()
            tuning.update(search.outcome)
        else:  # The user will mend the cause, and must not be shown this failure again.
            shutil.rmtree(job.workspace.folder)
    except KeyboardInterrupt:
        record.details["interrupted"] = True
    record.results = search.ranked(winner)
    untried = [result.variant for result in record.results if result.reason == OUT_OF_TIME]
    if untried:
        tuning["untried"] = untried
    record.details["telemetry"] = job.bench.monitor.describe()
    if "interrupted" not in record.details and record.results[0].status == "ok":
        tuning.update({"winner": winner.name, "out": str(destination)})
        command = command_in(job.bench.settings.input)
        if command:
            tuning["command"] = command
        _hand_over(job, record, runner.folder_of(winner), destination)


def _note_task_and_outputs(tuning: Tuning, reference: Json, options: TuneOptions) -> None:
    tuning["outputs"] = [each["name"] for each in reference["outputs"]]
    if reference["raw_outputs"]:
        tuning["raw_outputs"] = reference["raw_outputs"]
    if "unused_labels" in reference:
        tuning["unused_labels"] = reference["unused_labels"]
    task = reference.get("task")
    if task:
        tuning["task"] = TunedTask(
            metric=task["metric"],
            max_loss=options.max_loss,
            inputs=task["original"]["inputs"],
            available=task["available"],
        )
        if "reading" in task:
            tuning["task"]["reading"] = task["reading"]


def _baseline(job: Job, reference: Json) -> Candidate:
    """The model as people call it: a Keras model by predict(), any other as it is."""
    runtime, loader = runtime_of(job.model), reference["model"]["runtime"]
    assert runtime
    plain = Candidate(FORMATS[job.model.format].variant, ORIGINAL, loader, runtime=runtime.name)
    if loader == "tf_keras":
        plain = plain._replace(name="predict", settings={"call_style": "predict"})
    return plain._replace(batch=job.bench.settings.batches[0])


def _doubt(job: Job, reference: Json, baseline: Result) -> str:
    """Why no candidate could be proven on these inputs."""
    if reference["doubt"] and not job.options.comparison:
        return str(reference["doubt"])
    is_steady = baseline.details["accuracy"]["passed"]
    return "" if is_steady else "the original gives other outputs on a second run"


def _hand_over(job: Job, record: Record, folder: Path, destination: Path) -> None:
    staging = job.workspace.place("staging")
    try:
        publish(folder, job.bench.judge(record).to_json(), destination, staging)
    finally:
        shutil.rmtree(staging, ignore_errors=True)
    tuning = record.details["tuning"]
    if not ("untried" in tuning or is_undecided(tuning)):
        shutil.rmtree(job.workspace.folder)
