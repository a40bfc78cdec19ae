"""What is known about a cause, whichever way it was found."""

from typing import NamedTuple, Tuple


class Cause(NamedTuple):
    """In `fix`, lines indented by four spaces are code to paste."""

    id: str
    severity: str  # The usual one; a rule that knows more may set another.
    title: str
    explanation: str
    fix: str
    wrong_advice: str = ""
    leads_to: Tuple[str, ...] = ()  # Ids of causes that can be mere consequences of this one.
    is_symptom: bool = False  # Any other finding may be its cause.
