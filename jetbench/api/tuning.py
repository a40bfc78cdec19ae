"""Tuning a model, and preparing one to be tuned on a board."""

import os
from typing import Any, Dict

from jetbench.api.arguments import path_text
from jetbench.api.bench import bench_of
from jetbench.api.overwriting import require_no_overwriting
from jetbench.errors import InputError
from jetbench.measure.settings import LONGEST_S
from jetbench.record import Record
from jetbench.record.files import Path
from jetbench.runtimes.catalogue import recognise
from jetbench.runtimes.tensorrt_parsers import TARGETS
from jetbench.tune.options import DEFAULT_BUDGET_S, TuneOptions
from jetbench.tune.preparing import run_preparing
from jetbench.tune.tuning import run_tuning


def tune_model(model: Path, out: Path, **options: Any) -> Record:
    """Write the fastest form of the model that gives the same answers to the folder `out`."""
    require_no_overwriting(model=model, out=out, **options)
    tuning = _tune_options(options)
    bench = bench_of(**{"budget_s": DEFAULT_BUDGET_S, **options})
    return run_tuning(recognise(os.fspath(model), or_prepared=True), os.fspath(out), tuning, bench)


def prepare(model: Path, out: Path, target: str, **options: Any) -> Record:
    """Write to the folder `out` all that `tune_model` needs on a board with this JetPack."""
    if target not in TARGETS:
        raise InputError(f"The target is one of {', '.join(TARGETS)}, not {target!r}.")
    require_no_overwriting(model=model, out=out, **options)
    tuning = _tune_options(options)
    bench = bench_of(**{**options, "budget_s": LONGEST_S, "telemetry": "none"})
    return run_preparing(recognise(os.fspath(model)), os.fspath(out), target, tuning, bench)


def _tune_options(options: Dict[str, Any]) -> TuneOptions:
    """They are taken out of `options`."""
    own = {name: options.pop(name) for name in TuneOptions._fields if name in options}
    own.update({name: path_text(own.get(name)) for name in ("comparison", "labels")})
    return TuneOptions(**own).checked()
