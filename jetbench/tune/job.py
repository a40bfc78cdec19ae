"""What the steps of one tuning share."""

from typing import NamedTuple, Optional, Sequence

from jetbench.measure.bench import Bench
from jetbench.models import ModelFile
from jetbench.runtimes.installed import Installed
from jetbench.tune.building import Builds, OutOfTime
from jetbench.tune.options import TuneOptions
from jetbench.tune.prepared_folder import PreparedFolder
from jetbench.tune.workspace import Workspace

OUT_OF_TIME = "The time budget ran out."
_TRYING_SHARE = 0.7  # Of the budget. The rest is kept for measuring the finalists.


class Job(NamedTuple):
    model: ModelFile
    options: TuneOptions
    bench: Bench
    workspace: Workspace
    installed: Installed
    builds: Builds
    engine_workspace_bytes: int
    opsets: Sequence[int]
    labels: Optional[str] = None  # A file from prepared_labels().
    prepared: Optional[PreparedFolder] = None

    @property
    def may_be_coarser(self) -> bool:
        """Whether FP16 and INT8 may win."""
        has_inputs = self.prepared.has_real_inputs if self.prepared else self.bench.settings.input
        return bool(has_inputs or self.options.allow_reduced_precision)

    def time_left_s(self) -> float:
        """For one more step of trying a candidate. Raises OutOfTime."""
        settings = self.bench.settings
        left_s = (
            settings.budget_s * _TRYING_SHARE + self.builds.spent_s - self.bench.clock.elapsed_s
        )
        if left_s <= 0:
            raise OutOfTime(OUT_OF_TIME)
        return min(left_s, settings.timeout_s + (settings.duration_s or 0))
