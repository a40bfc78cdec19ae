"""Reads what an interpreter has installed, from the files alone."""
