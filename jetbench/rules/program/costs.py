"""A finding about a part of each frame."""

from typing import Optional

from jetbench.causes import finding
from jetbench.record import Finding, Record, quantity
from jetbench.record.frames import frame_ms, share


def cost_text(record: Record, ms: float) -> str:
    profile = record.details["profile"]
    whole = quantity("_ms", frame_ms(profile))
    return f"{quantity('_ms', ms)} of a {whole} frame ({share(profile, ms):.0%})"


def costing(
    record: Record, cause_id: str, ms: float, evidence: str, fix: Optional[str], severity: str
) -> Finding:
    """For a program that keeps up with its source, a saving is only spare time."""
    if record.details["profile"]["keeps_up"]:
        severity, evidence = "info", f"{evidence}\nThe program keeps up with its source even so."
    return finding(cause_id, evidence, fix=fix, severity=severity, cost_s=ms)  # Of 1000 frames.
