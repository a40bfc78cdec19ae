"""Intervals and percentiles. Pure; the process, never the call, is the unit of an interval."""

from jetbench.stats.intervals import calls_needed, mean_with_interval, percentile

__all__ = ["calls_needed", "mean_with_interval", "percentile"]
