"""How a rule is declared."""

from typing import Any, Callable, List, NamedTuple, Sequence, Union

from jetbench.record import Facts, Finding, Record

# A finding, or several; a string is the evidence of a pass; None means "does not apply here".
Outcome = Union[Finding, List[Finding], str, None]
Check = Callable[[Record], Outcome]

DOCTOR = ("doctor",)
CALLING = ("infer", "watch")
MEASURING = ("load-time", *CALLING)


class Rule(NamedTuple):
    id: str
    summary: str
    commands: Sequence[str]
    check: Check


class CannotCheck(Exception):
    """Raised by a rule that lacks a fact; the message is the reason."""


RULES: List[Rule] = []


def rule(cause_id: str, commands: Sequence[str]) -> Callable[[Check], Check]:
    """Register a check for these commands. Its docstring says what it makes sure of."""

    def register(check: Check) -> Check:
        summary = (check.__doc__ or "").strip().partition("\n")[0]
        RULES.append(Rule(cause_id, summary, commands, check))
        return check

    return register


def require(facts: Facts, name: str) -> Any:
    """A fact that the rule cannot do without. Readers put why one is missing under `unknown`."""
    if facts.get(name) is None:
        raise CannotCheck(facts.get("unknown", {}).get(name, f"{name} could not be read"))
    return facts[name]
