"""One run of `jetbench tune`, from the user's model to the folder."""

import os
import shutil
from pathlib import Path
from typing import List, Sequence

from jetbench.errors import InputError
from jetbench.measure.bench import Bench
from jetbench.measure.context import Context
from jetbench.measure.measurement import Subject
from jetbench.models import ModelFile
from jetbench.record import Facts, Metric, Record
from jetbench.rules.engine import judge
from jetbench.runtimes.installed import Survey
from jetbench.runtimes.needs import Situation
from jetbench.tune.accuracy import Gate
from jetbench.tune.budget import Budget
from jetbench.tune.candidates import CANDIDATES, Candidate, baseline_of
from jetbench.tune.converting import StepFailed, Workshop
from jetbench.tune.destination import checked_destination, publish
from jetbench.tune.options import GOALS, TuneOptions
from jetbench.tune.search import OUT_OF_TIME, Search
from jetbench.tune.trying import Screener
from jetbench.tune.workspace import Workspace, open_workspace
from jetbench.version import __version__

_THROUGHPUT_BATCHES = (4, 16)
# TensorRT's default is all of the GPU's memory, which on a Jetson is all of the board's.
_MOST_WORKSPACE_MIB = 1024
_WORKSPACE_SHARE = 0.25


def run_tuning(model: ModelFile, out: str, options: TuneOptions, context: Context) -> Record:
    if model.format == "tuned":
        raise InputError(f"{model.path} is tuned already. Give the original model.")
    if len(context.settings.batches) > 1 and options.goal != "throughput":
        raise InputError("Several batch sizes can only be weighed with --goal throughput.")
    record = context.new_record("tune", model)
    record.details["tuning"] = {"goal": options.goal, "metric": GOALS[options.goal].metric}
    try:
        destination = checked_destination(out, model)
        identity = _identity(model, options, context, record)
        with open_workspace(destination, identity) as workspace, context.bench() as bench:
            _Tuning(record, model, options, context, bench, workspace).run(destination)
    except OSError as error:
        raise InputError(
            f"Cannot write the result for {out}: {error.strerror or error}. "
            "Mend that, then run the same command to resume."
        ) from error
    return judge(record, silence=context.silence)


def _identity(model: ModelFile, options: TuneOptions, context: Context, record: Record) -> object:
    """All that would make earlier steps wrong to reuse."""
    settings = context.settings
    files = [*model.files(), *settings.imports, options.comparison or "", settings.input or ""]
    if settings.input and os.path.isdir(settings.input):
        files += map(str, sorted(Path(settings.input).iterdir()))
    files = list(filter(os.path.isfile, files))
    stamps = [(os.path.abspath(f), os.path.getsize(f), os.path.getmtime(f)) for f in files]
    packages = [
        record.stack.get(name) for name in ("python", "tensorflow", "protobuf", "environment")
    ]
    board = [record.board.get(name) for name in ("power_mode", "clocks_pinned")]
    asked = settings._replace(budget_s=0, runs=None), options._replace(runtimes=())
    return __version__, stamps, packages, board, asked


class _Tuning:
    def __init__(
        self,
        record: Record,
        model: ModelFile,
        options: TuneOptions,
        context: Context,
        bench: Bench,
        workspace: Workspace,
    ) -> None:
        if options.goal == "energy" and not bench.monitor.measures_power:
            reason = bench.monitor.describe()["unknown"]["power_mw"]
            raise InputError(f"--goal energy needs the board's power, which is unknown: {reason}.")
        settings = context.settings
        self._record, self._model, self._options, self._context = record, model, options, context
        self._bench, self._workspace = bench, workspace
        self._facts: Facts = record.details["tuning"]
        self._original = Subject(bench, model, settings, record.stack, with_calls=False)
        self._survey = Survey(record.stack, self._original.workers)
        if options.install:
            self._survey.install_for(options.runtimes)
        gate = Gate(options, self._survey.facts.get("gpu"))
        budget = Budget(bench.clock, settings.budget_s)
        free_mib = record.board.get("memory", {}).get("available_mib", _MOST_WORKSPACE_MIB)
        trt_bytes = int(min(_MOST_WORKSPACE_MIB, free_mib * _WORKSPACE_SHARE)) * 2**20
        self._workshop = Workshop(
            model, self._original, workspace, self._survey, budget, gate.request("full"), trt_bytes
        )
        self._screener = Screener(
            model, settings, bench, workspace, self._workshop, self._survey, gate
        )
        may_lose_precision = bool(settings.input) or options.allow_reduced_precision
        self._search = Search(self._screener, options.goal, budget, bench.clock, may_lose_precision)

    def run(self, destination: Path) -> None:
        batch = self._context.settings.batches[0]
        try:
            reference = self._workshop.reference(batch)
        except StepFailed as failure:
            self._original_failed(failure)
            return
        baseline = baseline_of(reference["model"], self._original.outcome.variant)._replace(
            batch=batch
        )
        self._facts.update(baseline=baseline.name, checked_samples=reference["checked_samples"])
        winner = baseline
        try:
            if self._search.begin(baseline).status == "ok":
                self._screen_all(reference, baseline)
                winner = self._search.decide(self._context.settings.runs)
            else:  # The user will mend the cause, and must not be shown this failure again.
                shutil.rmtree(self._workspace.folder)
        except KeyboardInterrupt:
            self._record.details["interrupted"] = True
        self._record.results = self._search.ranked(winner)
        self._record.details["telemetry"] = self._bench.monitor.describe()
        if "interrupted" not in self._record.details and self._record.results[0].status == "ok":
            self._hand_over(winner, destination)

    def _original_failed(self, failure: StepFailed) -> None:
        if failure.details["failure"] == "input":
            raise InputError(str(failure))
        outcome = self._original.outcome
        outcome.status, outcome.reason, outcome.details = "failed", str(failure), failure.details
        self._record.results = [outcome]

    def _screen_all(self, reference: Facts, baseline: Candidate) -> None:
        settings, search = self._context.settings, self._search
        search.results[baseline.name].metrics["speedup"] = Metric(1.0)
        doubt = self._doubt(reference, search.results[baseline.name].details["accuracy"])
        if doubt:
            self._facts["doubt"] = doubt
            return
        situation = Situation(
            self._survey, self._model.format, reference["device"], bool(settings.input)
        )
        for candidate in self._wanted(baseline):
            obstacle = candidate.obstacle(situation)
            device = candidate.device or reference["device"]
            if not obstacle and settings.device not in (None, device):
                obstacle = f"it runs on the {device.upper()}"
            if obstacle:
                search.skip(candidate, f"{obstacle[0].upper()}{obstacle[1:]}.")
            else:
                search.screen(candidate)
        if self._options.goal in ("latency", "throughput", "energy"):
            search.vary_threads()
        if self._options.goal == "throughput":
            search.vary_batch(self._other_batches(reference))

    def _wanted(self, baseline: Candidate) -> List[Candidate]:
        return [
            candidate._replace(batch=baseline.batch)
            for candidate in CANDIDATES
            if candidate.runtime in self._options.runtimes and candidate.name != baseline.name
        ]

    def _doubt(self, reference: Facts, own_accuracy: Facts) -> str:
        """Why no candidate could be proven on these inputs."""
        if reference["doubt"] and not self._options.comparison:
            return str(reference["doubt"])
        return "" if own_accuracy["passed"] else "the original gives other outputs on a second run"

    def _other_batches(self, reference: Facts) -> Sequence[int]:
        asked = list(filter(None, self._context.settings.batches))
        is_open = any((each["declared"] or [0])[0] is None for each in reference["inputs"])
        if asked or not is_open:
            return asked[1:]
        return [batch for batch in _THROUGHPUT_BATCHES if batch > reference["batch"]]

    def _hand_over(self, winner: Candidate, destination: Path) -> None:
        self._facts.update(winner=winner.name, out=str(destination))
        self._search.results[self._facts["baseline"]].metrics["speedup"] = Metric(1.0)
        record_json = judge(self._record, silence=self._context.silence).to_json()
        staging = self._workspace.place("staging")
        try:
            publish(self._screener.folder_of(winner), record_json, destination, staging)
        finally:
            shutil.rmtree(staging, ignore_errors=True)
        if all(result.reason != OUT_OF_TIME for result in self._record.results):
            shutil.rmtree(self._workspace.folder)
