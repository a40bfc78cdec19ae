"""Sets up a job: its workspace, its labels, its runtimes and its telemetry."""

import contextlib
import os
from pathlib import Path
from typing import Iterator, Optional

from jetbench.errors import InputError
from jetbench.measure.bench import Bench
from jetbench.models import ModelFile
from jetbench.models.pictures import pictures_in
from jetbench.record import Record
from jetbench.runtimes.tensorrt_parsers import opsets_for
from jetbench.tune.building import Builds
from jetbench.tune.installing import find_installed, install_missing, packages_to_tune
from jetbench.tune.job import Job
from jetbench.tune.labels import prepared_labels
from jetbench.tune.options import TuneOptions
from jetbench.tune.prepared_folder import PreparedFolder
from jetbench.tune.workspace import open_workspace
from jetbench.version import __version__

_STEPS_FORMAT = 4  # Raise it when a step remembers something new.
# TensorRT's default is all of the GPU's memory, which on a Jetson is all of the board's.
_MOST_WORKSPACE_MIB = 1024
_WORKSPACE_SHARE = 0.25


@contextlib.contextmanager
def open_job(
    model: ModelFile,
    destination: Path,
    options: TuneOptions,
    bench: Bench,
    record: Record,
    prepared: Optional[PreparedFolder] = None,
) -> Iterator[Job]:
    try:
        identity = _identity(model, options, bench, record)
        with open_workspace(destination, identity) as workspace, bench.sampling():
            if options.goal == "energy" and not bench.monitor.measures_power:
                why = bench.monitor.describe()["unknown"]["power_mw"]
                raise InputError(f"--goal energy needs the board's power, which is unknown: {why}.")
            # Bad labels are refused before any download.
            labels = prepared_labels(options.labels, bench)
            installed = find_installed(bench, options.runtimes)
            if options.install:
                packages = packages_to_tune(model, installed, options.runtimes)
                installed = install_missing(packages, installed, bench, model)
            free_mib = record.board.get("memory", {}).get("available_mib", _MOST_WORKSPACE_MIB)
            yield Job(
                model,
                options,
                bench,
                workspace,
                installed,
                Builds(bench, options.build_budget_s),
                int(min(_MOST_WORKSPACE_MIB, free_mib * _WORKSPACE_SHARE)) * 2**20,
                opsets_for(installed.tensorrt.get("version")),
                labels,
                prepared,
            )
    except OSError as error:
        raise InputError(
            f"Cannot write the result for {destination}: {error.strerror or error}. "
            "Mend that, then run the same command to resume."
        ) from error


def _identity(model: ModelFile, options: TuneOptions, bench: Bench, record: Record) -> object:
    """All that would make earlier steps wrong to reuse. No time limit is among it."""
    settings = bench.settings
    named = options.comparison, options.labels, settings.input
    files = [*model.files(), *settings.imports, *filter(None, named)]
    if settings.input and os.path.isdir(settings.input):
        files += pictures_in(settings.input)
    files = list(filter(os.path.isfile, files))
    stamps = [(os.path.abspath(f), os.path.getsize(f), os.path.getmtime(f)) for f in files]
    packages = [
        record.stack.get(name)
        for name in ("python", "tensorflow", "protobuf", "tensorrt", "environment")
    ]
    board = [record.board.get(name) for name in ("power_mode", "clocks_pinned")]
    asked = (
        settings._replace(budget_s=0, timeout_s=0, runs=None, fps=None),
        options._replace(runtimes=(), install=False, build_budget_s=0, invocation=()),
    )
    return __version__, _STEPS_FORMAT, record.command, stamps, packages, board, asked
