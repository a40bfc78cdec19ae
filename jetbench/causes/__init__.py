"""The catalogue of causes: one id and one text each. A module here is a topic with `CAUSES`."""

import importlib
import pkgutil
from functools import lru_cache
from typing import Dict, Iterable, List, Optional, Tuple

from jetbench.causes.cause import Cause
from jetbench.record import SEVERITIES, Finding


@lru_cache(maxsize=None)
def catalogue() -> Dict[str, Cause]:
    topics = [
        importlib.import_module(f"{__name__}.{module.name}")
        for module in pkgutil.iter_modules(__path__)
    ]
    return {cause.id: cause for topic in topics for cause in getattr(topic, "CAUSES", ())}


def finding(
    cause_id: str,
    evidence: str,
    *,
    fix: Optional[str] = None,
    severity: Optional[str] = None,
    cost_s: Optional[float] = None,
) -> Finding:
    """A finding of a known cause. Give `fix` where the facts allow a more exact one."""
    cause = catalogue()[cause_id]
    severity = severity or cause.severity
    return Finding(cause.id, severity, cause.title, evidence, fix or cause.fix, cost_s)


def ranked(findings: Iterable[Finding]) -> List[Finding]:
    """Worst first and then costliest, except that a root cause goes before its consequences."""
    waiting = sorted(findings, key=_urgency)
    order: List[Finding] = []

    def place(found: Finding) -> None:
        waiting.remove(found)
        for other in list(waiting):
            if other in waiting and found.id in catalogue()[other.id].leads_to:
                place(other)
        order.append(found)

    while waiting:
        place(waiting[0])
    return order


def _urgency(found: Finding) -> Tuple[int, bool, float]:
    return SEVERITIES.index(found.severity), catalogue()[found.id].is_symptom, -(found.cost_s or 0)
