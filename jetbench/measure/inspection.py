"""Looks into a model's graph without running it."""

import tempfile

from jetbench.errors import InputError
from jetbench.measure.context import Context
from jetbench.measure.requests import VARIANTS, model_request
from jetbench.measure.workers import failure_details
from jetbench.models import ModelFile
from jetbench.record import Record, Result


def inspect_model(record: Record, model: ModelFile, context: Context) -> None:
    with tempfile.TemporaryDirectory(prefix="jetbench-") as scratch:
        arguments = {"model": model_request(model, context.settings, record.stack, scratch)}
        trial = context.workers().run("reading the model", "inspect_model", arguments)
    record.details["model"].update(trial.reports.get("model", {}))
    if trial.failure and trial.failure.kind == "input":
        raise InputError(trial.failure.message)
    if trial.failure:
        failed = Result(model.name, VARIANTS[model.format], details=failure_details(trial))
        failed.status, failed.reason = "failed", trial.failure.message
        record.results = [failed]
    elif "graph" in trial.reports:
        graph = record.details["graph"] = trial.reports["graph"]
        record.details["model"].setdefault("parameters", graph["variable_values"] or None)
