"""The three ways in which a check can end."""

from typing import Any, Dict, NamedTuple, Optional

SEVERITIES = ("error", "warning", "info", "harmless")  # Worst first.


class Finding(NamedTuple):
    """A cause that was found. In `evidence` and `fix`, lines indented by four spaces are code."""

    id: str
    severity: str
    title: str
    evidence: str
    fix: str
    cost_s: Optional[float] = None  # Measured: what it adds to a start and 1000 calls.

    def fails(self, level: str = "warning") -> bool:
        """Whether it is at least as severe as this level of --fail-on."""
        return level != "never" and SEVERITIES.index(self.severity) <= SEVERITIES.index(level)

    def to_dict(self) -> Dict[str, Any]:
        return {key: value for key, value in self._asdict().items() if value is not None}


class Passed(NamedTuple):
    """A check that ran and found nothing wrong."""

    id: str
    evidence: str


class Unchecked(NamedTuple):
    """A check that could not run."""

    id: str
    reason: str
