"""Measures a model before the fixes and after each, to show what each one gave."""

from typing import List, Optional

from jetbench.measure.bench import Bench
from jetbench.measure.timing import time_briefly
from jetbench.models import ModelFile
from jetbench.record import Result, figure
from jetbench.record.types.details import Gain
from jetbench.stats.ratio import unpaired_ratio

_METRIC_OF = {
    "power-mode": "latency_p50_ms",
    "clocks-not-pinned": "latency_p50_ms",
    "clocks-at-boot": None,
    "no-bytecode-cache": "import_s",
}


def metric_of(fix_id: str) -> Optional[str]:
    """The figure that the fix should lower. The rest are protobuf's."""
    return _METRIC_OF.get(fix_id, "load_s")


class Gains:
    """A change cannot alternate with its absence, so the two sides are not paired."""

    def __init__(self, bench: Bench, model: ModelFile) -> None:
        self._bench, self._model = bench, model
        self.results: List[Result] = []  # The latest first.
        self.gains: List[Gain] = []

    def measure(self, fix_id: Optional[str]) -> None:
        """After this fix, or before any."""
        stage, metric = f"after {fix_id}" if fix_id else "before", metric_of(fix_id or "") or ""
        after = time_briefly(self._bench, self._model, stage)
        after.details["stage"] = stage
        before = self.results[0] if self.results else after
        self.results.insert(0, after)
        if fix_id and before.status == after.status == "ok" and before.trial_figures(metric):
            speedup = unpaired_ratio(after.trial_figures(metric), before.trial_figures(metric))
            old, new = figure(before, metric), figure(after, metric)
            self.gains.append(
                Gain(id=fix_id, metric=metric, before=old, after=new, speedup=speedup.to_dict())
            )
