"""Finds the fastest form of a model that gives the same answers."""
