"""One run of `jetbench prepare`: all of tuning that needs TensorFlow, and no GPU."""

import collections
import os
import shutil
from pathlib import Path
from typing import Counter, List, Optional, Tuple, cast

from jetbench.compat import Json
from jetbench.errors import InputError
from jetbench.measure.bench import Bench
from jetbench.models import ModelFile
from jetbench.models.input_file import command_in
from jetbench.record import Record, Result
from jetbench.record.types.details import Network, Preparation
from jetbench.runtimes.description import PREPARED, Conditions
from jetbench.runtimes.onnx import ONNX, ONNX_RUNTIME, TF2ONNX, needs_onnx_library, needs_onnx_model
from jetbench.runtimes.tensorrt import FOR_THE_PARSER
from jetbench.runtimes.tensorrt_parsers import TARGETS, obstacles, opsets_for
from jetbench.tune.converting import NO_GPU, Converter
from jetbench.tune.destination import checked_destination, publish
from jetbench.tune.from_prepared import CARRIED_OPTIONS, PreparedConverter
from jetbench.tune.installing import install_missing
from jetbench.tune.job import Job
from jetbench.tune.lineup import baselines, split_facts
from jetbench.tune.opening import open_job
from jetbench.tune.options import TuneOptions
from jetbench.tune.prepared_folder import PreparedFolder, network_file, write_prepared
from jetbench.tune.step_failures import StepFailed
from jetbench.tune.subjects import has_open_sizes, network_of
from jetbench.tune.trying import CandidateRunner, explained
from jetbench.tune.tuning import require_convertible


def run_preparing(
    model: ModelFile, out: str, target: str, options: TuneOptions, bench: Bench
) -> Record:
    require_convertible(model)
    if model.format == "tflite":
        raise InputError(f"{model.path} is TFLite. Give the model that it was converted from.")
    if len(bench.settings.batches) > 1:
        raise InputError("An engine is built for one batch size. Give --batch one number.")
    if options.labels and not bench.settings.input:
        raise InputError("--labels are the true answers for your inputs. Give those with --input.")
    record = bench.new_record("prepare", model)
    record.details["preparation"] = Preparation(target=target)
    destination = checked_destination(out)
    options = options._replace(runtimes=("onnx",), install=False)
    with open_job(model, destination, options, bench, record) as opened:
        installed = install_missing([ONNX_RUNTIME, TF2ONNX, ONNX], opened.installed, bench, model)
        opsets = opsets_for(TARGETS[target].oldest, TARGETS[target].opsets[-1])
        job = opened._replace(installed=installed, opsets=opsets)
        if job.installed.gpu:  # It could round the reference, as TF32 does.
            bench.environment = NO_GPU
        conditions = Conditions(job.installed, model.format, "cpu", can_calibrate=False)
        lack = needs_onnx_model(conditions) or needs_onnx_library(conditions)
        lack = lack or installed.lacks(ONNX_RUNTIME)
        if lack:
            raise InputError(f"{model.path} cannot be prepared, since {lack}.")
        try:
            _prepare(job, record, destination)
        except StepFailed as failure:
            failed = Result(model.name, "onnx", status="failed", reason=str(failure))
            record.results = [explained(failed, failure.result)]
        if "exhausted" not in record.results[0].details:
            shutil.rmtree(job.workspace.folder)
    return bench.judge(record)


def _prepare(job: Job, record: Record, destination: Path) -> None:
    converter, preparation = Converter(job), record.details["preparation"]
    batch, settings = job.bench.settings.batches[0], job.bench.settings
    try:
        reference = converter.reference(batch)
    except StepFailed as failure:
        record.results = [failure.unless_bad_input()]
        return
    split, forms = _converted(converter, batch, preparation)
    draft = job.workspace.place("draft")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir()
    facts = {
        "for": preparation["target"],
        "original": converter.identity,
        "has_real_inputs": bool(settings.input),
        "command": command_in(settings.input),
        "options": {name: getattr(job.options, name) for name in CARRIED_OPTIONS},
    }
    write_prepared(draft, reference, split, forms, facts)
    _describe(preparation, job, reference, forms)
    record.results = [_checked_on_the_cpu(job, draft)]
    if record.results[0].status == "ok":
        size = sum(path.stat().st_size for path in draft.rglob("*") if path.is_file())
        preparation.update({"out": str(destination), "size_mib": size / 2**20})
        publish(
            draft, job.bench.judge(record).to_json(), destination, job.workspace.place("staging")
        )


def _converted(
    converter: Converter, batch: Optional[int], preparation: Preparation
) -> Tuple[Optional[Json], List[Json]]:
    """The split, if there is one, and the ONNX of each network or else of the whole."""
    reference, split = converter.reference(batch), None
    subjects, takes_one_size = [converter.whole(batch, is_fixed=True)], True
    if reference["is_wrapped"]:
        preparation["split"] = split_facts(converter, batch)
    if "networks" in preparation.get("split", {}):
        split = converter.split(batch)
        takes_one_size = any(map(has_open_sizes, split["networks"]))
        subjects = [network_of(subjects[0], each, takes_one_size) for each in split["networks"]]
    if takes_one_size and not reference["has_one_size"]:
        raise InputError(
            "An engine is built for one size, and these inputs give the network several. "
            "Give --input frames of one size, or that size with --shape."
        )
    return split, [converter.form(FOR_THE_PARSER, subject) for subject in subjects]


def _describe(preparation: Preparation, job: Job, reference: Json, forms: List[Json]) -> None:
    networks = [
        cast(Network, {"file": network_file(number), **form["network"]})
        for number, form in enumerate(forms)
    ]
    uses: Counter[str] = collections.Counter()
    for network in networks:
        uses.update(network["ops"])
    if "networks" not in preparation.get("split", {}):
        open_ended = [each for each in reference["outputs"] if None in each["shape"]]
        uses.update("Output (size depends on the data)" for _ in open_ended)
    preparation["networks"] = networks
    preparation["obstacles"] = obstacles(uses, TARGETS[preparation["target"]])
    preparation["has_real_inputs"] = bool(job.bench.settings.input)
    preparation["guessed"] = [each["name"] for each in reference["inputs"] if each["guessed"]]
    if reference["doubt"] and not job.options.comparison:
        preparation["doubt"] = reference["doubt"]


def _checked_on_the_cpu(job: Job, draft: Path) -> Result:
    """As the board will read it."""
    folder = PreparedFolder(os.fspath(draft))
    bench = job.bench.under(job.bench.python, job.bench.environment)
    bench.settings = bench.settings._replace(input=None, shape=None, batch=None)
    as_on_the_board = job._replace(
        model=ModelFile(str(draft), PREPARED), bench=bench, prepared=folder
    )
    converter = PreparedConverter(as_on_the_board, folder)
    [plain] = baselines(as_on_the_board, converter.reference(None))
    result = CandidateRunner(as_on_the_board, converter).try_once(plain, is_baseline=True)
    result.model = job.model.name
    return result
