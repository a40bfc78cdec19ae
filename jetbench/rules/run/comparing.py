"""What a comparison shows besides its verdict."""

from jetbench.causes import finding
from jetbench.record import Holds, Record
from jetbench.rules.registry import Outcome, rule


@rule("answers-changed", Holds.COMPARISON)
def answers_are_kept(record: Record) -> Outcome:
    """B gives the answers that A gives."""
    answers = record.details["comparison"].get("answers")
    if answers and answers["verdict"] == "different":
        return finding("answers-changed", answers["evidence"])
    return None
