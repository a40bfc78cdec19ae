"""The functions that run one model."""

import os
import tempfile
from typing import Any

from jetbench.api.bench import bench_of
from jetbench.api.several import Rates, infer_several, rates_of
from jetbench.errors import InputError
from jetbench.measure.bench import Bench
from jetbench.measure.measurement import mark_failed
from jetbench.measure.requests import model_request, with_graph
from jetbench.measure.timing import Timing
from jetbench.record import Record, Result
from jetbench.record.files import Path
from jetbench.rules.bottleneck import add_bottleneck
from jetbench.runtimes.catalogue import FORMATS, recognise


def load_time(model: Path, **options: Any) -> Record:
    """Time import, device start-up, load and first call over fresh processes."""
    return _measured("load-time", model, bench_of(**options, timed_calls=False))


def infer(
    model: Path, *others: Path, together: bool = False, fps: Rates = None, **options: Any
) -> Record:
    """Time start-up and then inference over fresh processes, and name what limits it."""
    models = [recognise(os.fspath(each)) for each in (model, *others)]
    rates = rates_of(fps, models)
    if others or together:
        return infer_several(models, rates, together, bench_of(**options))
    return add_bottleneck(_measured("infer", model, bench_of(**options, fps=rates[0])))


def inspect(model: Path, **options: Any) -> Record:
    """List a model's signatures, and predict which ops will not run well on a GPU."""
    bench = bench_of(**options)
    model_file = recognise(os.fspath(model))
    record = bench.new_record("inspect", model_file)
    with tempfile.TemporaryDirectory(prefix="jetbench-") as scratch:
        request = model_request(model_file, bench.settings, record.stack, scratch)
        arguments = {"model": with_graph(request, model_file, scratch)}
        trial = bench.run("reading the model", "inspect_model", arguments)
    record.details["model"].update(trial.reports.get("model", {}))
    if trial.failure and trial.failure.kind == "input":
        raise InputError(trial.failure.message)
    if trial.failure:
        record.results = [
            mark_failed(Result(model_file.name, FORMATS[model_file.format].variant), trial)
        ]
    elif "graph" in trial.reports:
        graph = record.details["graph"] = trial.reports["graph"]
        record.details["model"].setdefault("parameters", graph.get("variable_values") or None)
    return bench.judge(record)


def _measured(command: str, path: Path, bench: Bench) -> Record:
    """Ctrl-C keeps the trials that have ended."""
    model = recognise(os.fspath(path))
    record = bench.new_record(command, model)
    with bench.sampling():
        timing = Timing(bench, model, bench.settings)
        if bench.settings.timed_calls:
            bench.measure_idle_power()
        record.details["method"] = bench.method(bench.settings)
        try:
            timing.run(provisional=record)
        except KeyboardInterrupt:
            record.details["interrupted"] = True
        record.results, record.details["telemetry"] = timing.results(), bench.monitor.describe()
    return bench.judge(record)
