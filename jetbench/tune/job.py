"""What the steps of one tuning share."""

from typing import NamedTuple, Optional

from jetbench.measure.bench import Bench
from jetbench.models import ModelFile
from jetbench.runtimes.installed import Installed
from jetbench.tune.options import TuneOptions
from jetbench.tune.workspace import Workspace

_TRYING_SHARE = 0.7  # Of the budget. The rest is kept for measuring the finalists.


class OutOfTime(Exception):
    """The time for trying candidates is spent."""


class Job(NamedTuple):
    model: ModelFile
    options: TuneOptions
    bench: Bench
    workspace: Workspace
    installed: Installed
    engine_workspace_bytes: int
    labels: Optional[str] = None  # A file from prepared_labels().

    def time_left_s(self) -> float:
        """For one more step of trying a candidate. Raises OutOfTime."""
        settings = self.bench.settings
        left_s = settings.budget_s * _TRYING_SHARE - self.bench.clock.elapsed_s
        if left_s <= 0:
            raise OutOfTime
        return min(left_s, settings.timeout_s + (settings.duration_s or 0))
