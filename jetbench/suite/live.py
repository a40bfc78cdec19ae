"""Compares a model that has changed with its baseline's, now, so that the night cannot matter."""

from typing import Optional, Tuple

from jetbench.comparison.live import measure_sides
from jetbench.comparison.question import Question
from jetbench.errors import InputError
from jetbench.history.baselines import baseline_of
from jetbench.history.runs import figures_of
from jetbench.history.store import Store
from jetbench.measure.bench import Bench
from jetbench.measure.measurement import Measurement
from jetbench.measure.settings import Settings
from jetbench.models import ModelFile
from jetbench.record import Record, Result, Use, kind_of
from jetbench.record.types.details import Comparison
from jetbench.suite.config import Suite
from jetbench.suite.kept_models import KeptModels


class LiveCheck:
    """Of one model's result."""

    def __init__(self, suite: Suite, store: Store, record: Record, result: Result) -> None:
        self._suite, self._result, self._board_id = suite, result, record.details["board_id"]
        self._kept = KeptModels(store.path, self._board_id, result.model)
        self._gated = [f.series for f in figures_of(result) if f.series.metric in suite.gate]
        self._sha256, self._path = self._baselines_model(store)

    @property
    def has_changed(self) -> bool:
        return self._sha256 not in (None, self._result.details["model_sha256"])

    def keep(self, model: ModelFile) -> None:
        self._kept.keep(model, self._result.details["model_sha256"], self._sha256)

    def compare(self, model: ModelFile, settings: Settings, bench: Bench) -> Comparison:
        """Raises InputError, with the reason, where the two cannot be compared."""
        before = self._kept.find(str(self._sha256), self._path)
        if before is None:
            raise InputError("The baseline's model is no longer at hand.")
        metrics = [series.metric for series in self._gated]
        metric = max(metrics, key=lambda name: Use.IN_BURSTS in kind_of(name).uses)
        until_s = bench.clock.elapsed_s + settings.budget_s
        settings = settings._replace(runs=None, budget_s=until_s, call_styles=False)
        batch = self._result.batch if settings.batch else None
        sides = [Measurement(bench, each, settings, batch) for each in (before, model)]
        question = Question(metric, 100 * self._suite.threshold)
        comparison = measure_sides(sides, question, settings, bench)
        if comparison["ending"] == "interrupted":
            raise KeyboardInterrupt
        for side, whose in zip(sides, ("The baseline's model", "Tonight's model")):
            if not side.is_going:
                raise InputError(f"{whose} failed: {side.outcome.reason}")
        return comparison

    def _baselines_model(self, store: Store) -> Tuple[Optional[str], Optional[str]]:
        """That of its first run, since a slightly slower one may have joined it later."""
        baseline = baseline_of(store, self._board_id, self._gated[0]) if self._gated else None
        first = store.record(baseline.runs[0]) if baseline else None
        part = first.of_model(self._result.model) if first else None
        if not (part and part.results):
            return None, None
        path = part.details.get("model", {}).get("path")
        return part.results[0].details.get("model_sha256"), path
