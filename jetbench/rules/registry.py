"""How a rule is declared."""

from typing import Any, Callable, List, Mapping, NamedTuple, TypeVar, Union, cast

from jetbench.record import Finding, Holds, Record

# A finding, or several; a string is the evidence of a pass; None means "does not apply here".
Outcome = Union[Finding, List[Finding], str, None]
Check = Callable[[Record], Outcome]
Section = TypeVar("Section", bound=Mapping[str, Any])

# The state of the machine matters in a checkup, and to whatever it slows down.
SLOWS_ANYTHING = Holds.CHECKUP | Holds.STARTUP | Holds.PROGRAM
SLOWS_CALLS = Holds.CHECKUP | Holds.CALLS | Holds.PROGRAM


class Rule(NamedTuple):
    id: str
    summary: str
    applies_to: Holds  # A record that holds any of these, and of which `when` is true.
    check: Check
    when: Callable[[Record], object]


class CannotCheck(Exception):
    """Raised by a rule that lacks a fact; the message is the reason."""


RULES: List[Rule] = []


def rule(
    cause_id: str, applies_to: Holds, when: Callable[[Record], object] = lambda _: True
) -> Callable[[Check], Check]:
    """Register a check. Its docstring says what it makes sure of."""

    def register(check: Check) -> Check:
        summary = (check.__doc__ or "").strip().partition("\n")[0]
        RULES.append(Rule(cause_id, summary, applies_to, check, when))
        return check

    return register


class _Required(dict):
    def __missing__(self, name: str) -> None:
        raise CannotCheck(self.get("unknown", {}).get(name, f"{name} could not be read"))


def required(section: Section) -> Section:
    """The board or the stack, in which a missing fact gives "could not check", with the reason."""
    return cast(Section, _Required(section))


def is_jetson(record: Record) -> bool:
    return bool(record.board.get("is_jetson"))
