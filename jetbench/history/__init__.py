"""The store of runs, their baselines, and what they show over time and across boards."""
