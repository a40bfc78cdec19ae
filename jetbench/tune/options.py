"""What the user asked of tuning, beyond the measuring settings. docs/api.md describes each."""

import os
from typing import NamedTuple, Optional, Sequence

from jetbench.errors import InputError
from jetbench.measure.settings import LONGEST_S
from jetbench.runtimes.catalogue import RUNTIMES

DEFAULT_BUDGET_S = 1800


GOALS = {
    "latency": "latency_p50_ms",
    "startup": "ready_s",
    "throughput": "throughput_per_s",
    "memory": "peak_rss_mib",
    "energy": "energy_per_call_mj",
}


class TuneOptions(NamedTuple):
    goal: str = "latency"
    runtimes: Sequence[str] = tuple(RUNTIMES)
    install: bool = False
    tolerance: Optional[float] = None
    allow_reduced_precision: bool = False
    score_threshold: float = 0.3
    comparison: Optional[str] = None
    labels: Optional[str] = None
    max_loss: float = 1.0
    min_score: Optional[float] = None
    invocation: Sequence[str] = ()  # The words of the command, for a report to build on.
    build_budget_s: float = 6 * 3600  # One engine can take 85 minutes on a Nano.

    def checked(self) -> "TuneOptions":
        if self.goal not in GOALS:
            raise InputError(f"The goal is one of {', '.join(GOALS)}, not {self.goal!r}.")
        for runtime in self.runtimes or [""]:
            if runtime not in RUNTIMES:
                raise InputError(f"A runtime is one of {', '.join(RUNTIMES)}, not {runtime!r}.")
        if self.tolerance is not None and not 0 <= self.tolerance < 1:
            raise InputError(f"The tolerance must be from 0 to below 1, not {self.tolerance}.")
        if not 0 < self.score_threshold <= 1:
            raise InputError("The score threshold must be above 0 and at most 1.")
        if self.comparison and not (
            self.comparison.endswith(".py") and os.path.isfile(self.comparison)
        ):
            raise InputError(f"The comparison {self.comparison} is not a .py file that exists.")
        if not 0 <= self.max_loss <= 100:
            raise InputError(f"The loss allowed is from 0 to 100 points, not {self.max_loss}.")
        if self.min_score is not None and not 0 < self.min_score < 1:
            raise InputError(f"The lowest score must lie between 0 and 1, not {self.min_score}.")
        if not 0 < self.build_budget_s <= LONGEST_S:
            raise InputError(
                f"The time for building must be above 0 and at most {LONGEST_S}, "
                f"not {self.build_budget_s}."
            )
        if self.labels and self.comparison:
            raise InputError("Give either --labels or --compare-with, since each would decide.")
        return self._replace(score_threshold=max(self.score_threshold, self.min_score or 0))
