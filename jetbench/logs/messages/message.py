"""How a known message is described."""

from typing import Any, NamedTuple, Optional, Sequence


class Message(NamedTuple):
    """The wordings of a message, and what it shows.

    A phrase is a regular expression that starts with plain words. Case, white space, line breaks
    and quote marks count neither in it nor in the log, so wrapped and retyped lines match too.
    Its first group, if it has one, is kept as the sighting's value.
    """

    topic: str  # The id of a cause, or the name of a hint.
    kind: (
        str  # "fatal" can end a program, a "notice" does not, a "hint" only informs other messages.
    )
    phrases: Sequence[str]
    variant: str = ""  # Tells apart two messages of one topic and kind.
    line: str = ""  # An ordinary regular expression that the line must match as well.
    needs: str = ""  # A topic that must be in the log too.
    unless: Sequence[str] = ()  # Topics that explain the message otherwise.
    at_least: int = 1  # How many lines it takes.
    severity: Optional[str] = None  # Where it is not the cause's usual one.

    @property
    def name(self) -> str:
        return "/".join(filter(None, (self.topic, self.kind, self.variant)))


def fatal(cause_id: str, *phrases: str, **conditions: Any) -> Message:
    return Message(cause_id, "fatal", phrases, severity="error", **conditions)


def notice(cause_id: str, *phrases: str, **conditions: Any) -> Message:
    return Message(cause_id, "notice", phrases, **conditions)


def hint(name: str, *phrases: str, **conditions: Any) -> Message:
    return Message(name, "hint", phrases, **conditions)
