"""Readers for the board's sensors, shared by the doctor and by telemetry."""
