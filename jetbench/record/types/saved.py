"""A record as JSON."""

from typing import Dict, List, Optional

from jetbench.compat import Literal, NotRequired, TypedDict
from jetbench.record.types.board import Board
from jetbench.record.types.details import Details
from jetbench.record.types.result import Estimate, ResultDetails
from jetbench.record.types.stack import Stack

Status = Literal["ok", "failed", "skipped"]
Severity = Literal["error", "warning", "info", "harmless"]


class SavedResult(ResultDetails):
    model: str
    variant: str
    device: NotRequired[Optional[str]]
    batch: NotRequired[Optional[int]]
    status: Status
    reason: NotRequired[str]
    metrics: Dict[str, Estimate]


class SavedPass(TypedDict):
    id: str
    evidence: str


class SavedFinding(SavedPass):
    severity: Severity
    title: str
    fix: str
    cost_s: NotRequired[float]


class SavedUnchecked(TypedDict):
    id: str
    reason: str


class SavedRecord(Details):
    format: int
    command: str
    started: NotRequired[str]
    board: Board
    stack: Stack
    results: List[SavedResult]
    findings: List[SavedFinding]
    passed: NotRequired[List[SavedPass]]
    unchecked: List[SavedUnchecked]
    silenced: NotRequired[List[str]]


# Without these types' keys, a file is no record. Any other may lack some.
FRAME = (SavedRecord, SavedResult, Estimate, SavedFinding, SavedPass, SavedUnchecked)
