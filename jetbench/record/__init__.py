"""The run record: what every command produces and every renderer reads."""

from jetbench.record.contents import Holds, contents_of, has_own_answer, holds_alone
from jetbench.record.headlines import OTHER_CALL_STYLES, events_of, figure, headline, headlines
from jetbench.record.metrics import Use, kind_of, names_for
from jetbench.record.outcomes import SEVERITIES, Finding, Passed, Unchecked
from jetbench.record.result import Metric, Result
from jetbench.record.run import Record
from jetbench.record.units import number, quantity

__all__ = [
    "OTHER_CALL_STYLES", "SEVERITIES", "Finding", "Holds", "Metric", "Passed", "Record", "Result",
    "Unchecked", "Use", "contents_of", "events_of", "figure", "has_own_answer", "headline",
    "headlines", "holds_alone", "kind_of", "names_for", "number", "quantity",
]  # fmt: skip
