"""Looks into a model's graph without running it."""

import tempfile

from jetbench.errors import InputError
from jetbench.measure.bench import Bench
from jetbench.measure.measurement import mark_failed
from jetbench.measure.requests import model_request
from jetbench.models import ModelFile
from jetbench.record import Record, Result
from jetbench.runtimes.catalogue import FORMATS


def inspect_model(record: Record, model: ModelFile, bench: Bench) -> None:
    with tempfile.TemporaryDirectory(prefix="jetbench-") as scratch:
        arguments = {"model": model_request(model, bench.settings, record.stack, scratch)}
        trial = bench.run("reading the model", "inspect_model", arguments)
    record.details["model"].update(trial.reports.get("model", {}))
    if trial.failure and trial.failure.kind == "input":
        raise InputError(trial.failure.message)
    if trial.failure:
        record.results = [mark_failed(Result(model.name, FORMATS[model.format].variant), trial)]
    elif "graph" in trial.reports:
        graph = record.details["graph"] = trial.reports["graph"]
        record.details["model"].setdefault("parameters", graph["variable_values"] or None)
