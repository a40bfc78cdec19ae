"""The run record: what every command produces and every renderer reads."""

from jetbench.record.outcomes import SEVERITIES, Finding, Passed, Unchecked
from jetbench.record.result import Metric, Result
from jetbench.record.run import Record

__all__ = ["SEVERITIES", "Finding", "Metric", "Passed", "Record", "Result", "Unchecked"]
