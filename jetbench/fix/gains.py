"""Measures a model before the fixes and after each, to show what each one gave."""

from typing import List, Optional

from jetbench.measure.bench import Bench
from jetbench.measure.measurement import Subject
from jetbench.measure.settings import Settings
from jetbench.models import ModelFile
from jetbench.record import Facts, Result
from jetbench.stats.ratio import unpaired_ratio

DEFAULT_RUNS = 3  # The fewest that give a usable interval; each fix costs that many processes.
_METRIC_OF = {
    "power-mode": "latency_p50_ms",
    "clocks-not-pinned": "latency_p50_ms",
    "clocks-at-boot": None,
    "no-bytecode-cache": "import_s",
}


def metric_of(fix_id: str) -> Optional[str]:
    """The figure that the fix should lower. The rest are protobuf's."""
    return _METRIC_OF.get(fix_id, "load_s")


def measured(
    bench: Bench, model: ModelFile, settings: Settings, stack: Facts, label: str, with_calls: bool
) -> Subject:
    runs = settings.runs or DEFAULT_RUNS
    settings = settings._replace(call_styles=False)
    subject = Subject(
        bench, model, settings, stack, with_calls=with_calls, batch=settings.batches[0]
    )
    while subject.is_going and len(subject.readings) < runs:
        subject.trial(f"{label}, process {len(subject.readings) + 1} of {runs}")
    return subject


class Gains:
    """A change cannot take turns with its absence, so the two sides are not paired."""

    def __init__(self, bench: Bench, model: ModelFile, settings: Settings, with_calls: bool):
        self._bench, self._model, self._settings = bench, model, settings
        self._with_calls = with_calls
        self._stages: List[str] = []
        self._subjects: List[Subject] = []

    def measure(self, stage: str, stack: Facts) -> None:
        """`stage` is "before", or the id of the fix just made."""
        label = f"after {stage}" if self._stages else stage
        subject = measured(self._bench, self._model, self._settings, stack, label, self._with_calls)
        subject.outcome.details["stage"] = label
        self._stages.append(stage)
        self._subjects.append(subject)

    def results(self) -> List[Result]:
        """The latest first."""
        return [subject.results()[0] for subject in reversed(self._subjects)]

    def gains(self) -> List[Facts]:
        gains = []
        for fix_id, before, after in zip(self._stages[1:], self._subjects, self._subjects[1:]):
            metric = metric_of(fix_id) or ""
            if before.is_going and after.is_going and before.figures(metric):
                speedup = unpaired_ratio(after.figures(metric), before.figures(metric))
                old, new = (side.results()[0].value(metric) for side in (before, after))
                figures = {"before": old, "after": new, "speedup": speedup.to_dict()}
                gains.append({"id": fix_id, "metric": metric, **figures})
        return gains
