"""One run of `jetbench tune`, from the user's model to the folder."""

import shutil
from pathlib import Path
from typing import List

from jetbench.compat import Json
from jetbench.errors import InputError
from jetbench.measure.bench import Bench
from jetbench.measure.settings import Settings
from jetbench.models import ModelFile
from jetbench.models.input_file import command_in
from jetbench.record import Record, Result
from jetbench.record.headlines import is_undecided
from jetbench.record.types.details import TunedTask, Tuning
from jetbench.runtimes.description import PREPARED
from jetbench.tune.building import OUT_OF_BUILD_TIME
from jetbench.tune.converting import Converter
from jetbench.tune.destination import checked_destination, publish
from jetbench.tune.from_prepared import PreparedConverter, with_its_options
from jetbench.tune.job import OUT_OF_TIME, Job
from jetbench.tune.lineup import baselines, begin, split_facts, try_all
from jetbench.tune.needed_inputs import require_telling_inputs
from jetbench.tune.opening import open_job
from jetbench.tune.options import GOALS, TuneOptions
from jetbench.tune.prepared_folder import PreparedFolder
from jetbench.tune.search import Search
from jetbench.tune.step_failures import StepFailed
from jetbench.tune.trying import CandidateRunner

_NOT_TO_TUNE = {
    "tuned": "is tuned already. Give the original model. After a JetPack upgrade, the folder's "
    "`load.py --rebuild` builds its engine again",
    "engine": "is a TensorRT engine, and cannot be converted. Give the model that it came from",
}


def require_convertible(model: ModelFile) -> None:
    if model.format in _NOT_TO_TUNE:
        raise InputError(f"{model.path} {_NOT_TO_TUNE[model.format]}.")


def run_tuning(model: ModelFile, out: str, options: TuneOptions, bench: Bench) -> Record:
    require_convertible(model)
    if len(bench.settings.batches) > 1 and options.goal != "throughput":
        raise InputError("Several batch sizes can only be weighed with --goal throughput.")
    prepared = PreparedFolder(model.path) if model.format == PREPARED else None
    if prepared:
        options = with_its_options(prepared, options, bench.settings)
    else:
        require_telling_inputs(model, options, bench.settings)
    record = bench.new_record("tune", model)
    record.details["tuning"] = _asked(options, bench.settings)
    destination = checked_destination(out)
    with open_job(model, destination, options, bench, record, prepared) as job:
        _note_runtimes(record.details["tuning"], job)
        _tune(job, record, destination)
    return bench.judge(record)


def _asked(options: TuneOptions, settings: Settings) -> Tuning:
    tuning = Tuning(goal=options.goal, metric=GOALS[options.goal], budget_s=settings.budget_s)
    tuning["build_budget_s"] = options.build_budget_s
    if options.invocation:
        tuning["arguments"] = list(options.invocation)
    if options.min_score:
        tuning["min_score"] = options.min_score
    if settings.fps:
        tuning["fps"] = settings.fps
    return tuning


def _note_runtimes(tuning: Tuning, job: Job) -> None:
    installed = job.installed
    if job.options.install:
        tuning["not_installed"] = dict(installed.failures)
    if installed.tensorrt:
        tuning["tensorrt"] = installed.tensorrt
    if "providers" in installed.answers.get("onnx", {}):
        tuning["onnx_providers"] = installed.answers["onnx"]["providers"]
    if job.prepared:
        tuning["prepared_for"] = job.prepared.facts["for"]


def _tune(job: Job, record: Record, destination: Path) -> None:
    converter = PreparedConverter(job, job.prepared) if job.prepared else Converter(job)
    tuning = record.details["tuning"]
    try:
        reference = converter.reference(job.bench.settings.batches[0])
    except StepFailed as failure:
        record.results = [failure.unless_bad_input()]
        return
    if job.prepared and job.prepared.split:
        tuning["split"] = split_facts(converter, None)
    tuning["checked_samples"] = reference["checked_samples"]
    _note_task_and_outputs(tuning, reference, job.options)
    runner = CandidateRunner(job, converter)
    plainest = baselines(job, reference)
    search, winner = Search(job, runner, plainest[0]), plainest[0]
    try:
        first, winner = begin(job, search, reference, plainest), search.baseline
        if first.status == "ok":
            doubt = _doubt(job, reference, first)
            if doubt:
                tuning["doubt"] = doubt
            else:
                try_all(job, search, converter, tuning)
            winner = search.decide()
            tuning.update(search.outcome)
        elif not any(map(_lacks_time_or_memory, search.results.values())):
            # The user will mend the cause, and must not be shown this failure again.
            shutil.rmtree(job.workspace.folder)
    except KeyboardInterrupt:
        record.details["interrupted"] = True
    tuning["baseline"], record.results = search.baseline.name, search.ranked(winner)
    _note_what_lacked_time(tuning, record.results)
    record.details["telemetry"] = job.bench.monitor.describe()
    if "interrupted" not in record.details and record.results[0].status == "ok":
        tuning.update({"winner": winner.name, "out": str(destination)})
        prepared = job.prepared
        command = prepared.facts["command"] if prepared else command_in(job.bench.settings.input)
        if command:
            tuning["command"] = command
        _hand_over(job, record, runner.folder_of(winner), destination)


def _note_what_lacked_time(tuning: Tuning, results: List[Result]) -> None:
    untried = [each.variant for each in results if each.reason == OUT_OF_TIME]
    unbuilt = [each.variant for each in results if each.reason == OUT_OF_BUILD_TIME]
    if untried:
        tuning["untried"] = untried
    if unbuilt:
        tuning["unbuilt"] = unbuilt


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


def _doubt(job: Job, reference: Json, baseline: Result) -> str:
    """Why no candidate could be proven on these inputs."""
    if reference["doubt"] and not job.options.comparison:
        return str(reference["doubt"])
    is_steady = job.prepared or baseline.details["accuracy"]["passed"]
    return "" if is_steady else "the original gives other outputs on a second run"


def _hand_over(job: Job, record: Record, folder: Path, destination: Path) -> None:
    """The workspace stays where more time could still change the result."""
    publish(folder, job.bench.judge(record).to_json(), destination, job.workspace.place("staging"))
    if not (
        any(map(_lacks_time_or_memory, record.results)) or is_undecided(record.details["tuning"])
    ):
        shutil.rmtree(job.workspace.folder)


def _lacks_time_or_memory(result: Result) -> bool:
    return "exhausted" in result.details or result.reason in (OUT_OF_TIME, OUT_OF_BUILD_TIME)
