"""Which results are charted, and what charts call them."""

import itertools
from typing import List, Sequence, Tuple

from jetbench.record import Record, Result
from jetbench.record.contents import Holds, contents_of
from jetbench.record.headlines import headlines
from jetbench.record.metrics import Use, names_for

KEY_METRICS = names_for(Use.KEY, calls_first=True)


def tell_apart(results: Sequence[Result]) -> List[str]:
    """For each result, whatever it does not share with all the others."""
    traits = [_traits(result) for result in results]
    differs = [len(set(column)) > 1 for column in zip(*traits)]
    return [", ".join(filter(None, itertools.compress(own, differs))) for own in traits]


def charted(record: Record) -> List[Tuple[Result, str]]:
    """The results that get charts of their own, each with the ending for its titles."""
    results = headlines(record)
    named = [(each, name and f": {name}") for each, name in zip(results, tell_apart(results))]
    has_winner = contents_of(record) & (Holds.TUNING | Holds.POWER_MODES)
    return named[:1] if has_winner else named


def _traits(result: Result) -> List[str]:
    batch = f"batch {result.batch}" if result.batch else ""
    side = str(result.details.get("side", ""))
    mode = str(result.details.get("power_mode", {}).get("name", ""))
    return [side, mode, result.model, result.variant, (result.device or "").upper(), batch]
