"""Tuning a model."""

import os
from typing import Any

from jetbench.api.arguments import path_text
from jetbench.api.bench import bench_of
from jetbench.api.overwriting import require_no_overwriting
from jetbench.record import Record
from jetbench.record.files import Path
from jetbench.runtimes.catalogue import recognise
from jetbench.tune.options import DEFAULT_BUDGET_S, TuneOptions
from jetbench.tune.tuning import run_tuning


def tune_model(model: Path, out: Path, **options: Any) -> Record:
    """Write the fastest form of the model that gives the same answers to the folder `out`."""
    require_no_overwriting(model=model, out=out, **options)
    own = {name: options.pop(name) for name in TuneOptions._fields if name in options}
    own.update({name: path_text(own.get(name)) for name in ("comparison", "labels")})
    tuning = TuneOptions(**own).checked()
    bench = bench_of(**{"budget_s": DEFAULT_BUDGET_S, **options})
    return run_tuning(recognise(os.fspath(model)), os.fspath(out), tuning, bench)
