"""What a comparison shows besides its verdict."""

from typing import Optional

from jetbench.causes import finding
from jetbench.record import Holds, Record
from jetbench.record.types.details import Comparison
from jetbench.rules.registry import Outcome, rule


@rule("answers-changed", Holds.COMPARISON)
def answers_are_kept(record: Record) -> Outcome:
    """B gives the answers that A gives."""
    evidence = _change_in(record.details["comparison"])
    return finding("answers-changed", evidence) if evidence else None


@rule("answers-changed", Holds.SUITE)
def baselines_answers_are_kept(record: Record) -> Outcome:
    """A model that has changed gives the answers of the baseline's."""
    live = record.details.get("live", {})
    own = [_change_in(live[each.model]) for each in record.results[:1] if each.model in live]
    fix = "If that is meant, accept this run:\n    jetbench history baseline --accept"
    return [finding("answers-changed", evidence, fix=fix) for evidence in own if evidence]


def _change_in(comparison: Comparison) -> Optional[str]:
    answers = comparison.get("answers")
    return answers["evidence"] if answers and answers["verdict"] == "different" else None
