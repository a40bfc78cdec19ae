"""Samples load, clocks, memory, power and heat while something runs."""
