"""Samples load, clocks, memory, power and heat while something runs."""

from jetbench.telemetry.monitor import MIN_POWER_WINDOW_S, SOURCE_NAMES, Monitor
from jetbench.telemetry.note import telemetry_note

__all__ = ["MIN_POWER_WINDOW_S", "SOURCE_NAMES", "Monitor", "telemetry_note"]
