"""Where the samples came from, and what disturbed a trial. Times count from the first sample."""

from typing import Dict, List, Optional

from jetbench.compat import TypedDict


class UsedSource(TypedDict, total=False):
    name: str
    rate_hz: float
    from_s: float
    to_s: float
    samples: int
    python: str
    version: str
    gpu: str


Switch = TypedDict("Switch", {"at_s": float, "from": str, "to": Optional[str], "reason": str})


class Gap(TypedDict):
    at_s: float
    seconds: float
    reason: str


class Telemetry(TypedDict):
    requested: str
    sources: List[UsedSource]
    switches: List[Switch]
    gaps: List[Gap]
    unavailable: Dict[str, str]
    cores: int
    unknown: Dict[str, str]  # Why a metric, or a kind of event, could not be seen.


class Throttling(TypedDict):
    devices: List[str]
    seconds: float


class Swapping(TypedDict):
    in_mib: float
    out_mib: float
    window_s: float


class BusyProcess(TypedDict):
    name: str
    cpu_pct: int


class Events(TypedDict, total=False):
    throttling: Throttling
    over_current: Dict[str, int]
    swap: Swapping
    busy_processes: List[BusyProcess]
