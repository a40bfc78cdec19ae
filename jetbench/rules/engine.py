"""Runs the rules over a record."""

import difflib
import functools
import importlib
import os
from pathlib import Path
from typing import Collection, Dict, Iterable, List

from jetbench.causes import catalogue, ranked
from jetbench.errors import InputError
from jetbench.record import SEVERITIES, Finding, Holds, Passed, Record, Unchecked, contents_of
from jetbench.rules.registry import RULES, CannotCheck, Rule

_MOST_LISTED = 25


@functools.lru_cache(maxsize=None)
def all_rules() -> List[Rule]:
    """From every module below this folder. Of one cause, what a checkup finds is said first."""
    folder = Path(__file__).parent
    for path in folder.rglob("[a-z]*.py"):
        importlib.import_module(
            ".".join([__package__, *path.relative_to(folder).with_suffix("").parts])
        )
    return sorted(RULES, key=lambda r: (Holds.CHECKUP not in r.applies_to, r.check.__module__))


def rules_for(contents: Holds) -> List[Rule]:
    return [rule for rule in all_rules() if rule.applies_to & contents]


def require_known(ids: Iterable[str], known: Collection[str], what: str) -> None:
    for given in ids:
        if given not in known:
            nearest = difflib.get_close_matches(given, list(known), n=1)
            listed = f" There are: {', '.join(sorted(known))}." * (0 < len(known) <= _MOST_LISTED)
            hint = f" Did you mean {nearest[0]}?" if nearest else listed
            raise InputError(f"There is no {what} named {given!r}.{hint}")


def judge(record: Record, only: Collection[str] = (), silence: Collection[str] = ()) -> Record:
    """Set the record's findings, passes and unchecked from its facts and results."""
    found: Dict[str, Finding] = {}
    passed: Dict[str, Passed] = {}
    unchecked: Dict[str, Unchecked] = {}
    for rule in rules_for(contents_of(record)):
        if only and rule.id not in only:
            continue
        try:
            outcome = rule.check(record) if rule.when(record) else None
        except CannotCheck as reason:
            unchecked[rule.id] = Unchecked(rule.id, str(reason))
        except Exception as error:  # One broken check must not stop the others.
            if os.environ.get("JETBENCH_STRICT_RULES"):  # Tests must not pass it over.
                raise
            unchecked[rule.id] = Unchecked(rule.id, f"the check itself failed: {error!r}")
        else:
            if isinstance(outcome, str):
                passed[rule.id] = Passed(rule.id, outcome)
                continue
            for new in [outcome] if isinstance(outcome, Finding) else outcome or []:
                found[new.id] = _merged(found[new.id], new) if new.id in found else new

    answered = set(found) | set(silence)
    record.silenced = sorted(set(found) & set(silence))
    record.findings = ranked(item for item in found.values() if item.id not in silence)
    record.unchecked = [item for item in unchecked.values() if item.id not in answered]
    record.passed = [item for item in passed.values() if item.id not in answered | set(unchecked)]
    return record


def _merged(first: Finding, second: Finding) -> Finding:
    """One cause seen two ways: all the evidence, the worse severity and the more exact fix."""
    first_is_general = first.fix == catalogue()[first.id].fix
    return first._replace(
        severity=min(first.severity, second.severity, key=SEVERITIES.index),
        evidence=f"{first.evidence}\n{second.evidence}",
        fix=second.fix if first_is_general else first.fix,
        cost_s=first.cost_s or second.cost_s,
    )
