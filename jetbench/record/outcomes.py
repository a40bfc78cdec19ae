"""The three ways in which a check can end."""

from typing import NamedTuple

SEVERITIES = ("error", "warning", "info", "harmless")  # Worst first.


class Finding(NamedTuple):
    """A cause that was found. In `evidence` and `fix`, lines indented by four spaces are code."""

    id: str
    severity: str
    title: str
    evidence: str
    fix: str


class Passed(NamedTuple):
    """A check that ran and found nothing wrong."""

    id: str
    evidence: str


class Unchecked(NamedTuple):
    """A check that could not run."""

    id: str
    reason: str
