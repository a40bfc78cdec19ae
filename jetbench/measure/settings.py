"""What the user asked of a measurement. docs/api.md describes each field."""

import math
from typing import Mapping, NamedTuple, Optional, Sequence, Tuple, Union

from jetbench.errors import InputError

PIXEL_RANGE = (0, 1)
MOST_RUNS = 1000
LONGEST_S = 7 * 24 * 3600


class Settings(NamedTuple):
    runs: Optional[int] = None
    budget_s: float = 120
    timeout_s: float = 900
    signature: Optional[str] = None
    outputs: Sequence[str] = ()
    imports: Sequence[str] = ()
    input: Optional[str] = None
    shape: Union[Sequence[int], Mapping[str, Sequence[int]], None] = None
    pixel_range: Optional[Tuple[float, float]] = None  # A tuned folder's own, or PIXEL_RANGE.
    batch: Union[int, Sequence[int], None] = None
    device: Optional[str] = None
    telemetry: str = "auto"
    cold: bool = False
    duration_s: Optional[float] = None
    fps: Optional[float] = None
    trace: bool = True
    call_styles: bool = True
    timed_calls: bool = True  # Each command sets it; False times start-up alone.
    threads: Optional[int] = None

    @property
    def shapes(self) -> Mapping[str, Sequence[int]]:
        """By input name; the name "" stands for the only input."""
        if isinstance(self.shape, Mapping):
            return self.shape
        return {} if self.shape is None else {"": self.shape}

    @property
    def batches(self) -> Sequence[Optional[int]]:
        """None leaves the batch size to the model and its inputs."""
        if isinstance(self.batch, int):
            return [self.batch]
        return list(dict.fromkeys(self.batch)) if self.batch else [None]

    def checked(self) -> "Settings":
        _require_within("The number of runs", self.runs, MOST_RUNS)
        _require_within("The time budget", self.budget_s, LONGEST_S)
        _require_within("The timeout", self.timeout_s, LONGEST_S)
        _require_within("The duration", self.duration_s, LONGEST_S)
        _require_within("The frame rate", self.fps, 100_000)
        _require_within("The number of threads", self.threads, 1024)
        for batch in self.batches:
            _require_within("A batch size", batch, 2**20)
        for size in (size for sizes in self.shapes.values() for size in sizes):
            _require_within("Each size of a shape", size, 2**29)
        if self.device not in (None, "cpu", "gpu"):
            raise InputError(f"The device is cpu or gpu, not {self.device!r}.")
        low, high = self.pixel_range or PIXEL_RANGE
        if not -math.inf < low < high < math.inf:
            raise InputError("The pixel range must run from a lower number to a higher one.")
        return self


def _require_within(what: str, value: Optional[float], most: float) -> None:
    if value is not None and not 0 < value <= most:
        raise InputError(f"{what} must be above 0 and at most {most}, not {value}.")
