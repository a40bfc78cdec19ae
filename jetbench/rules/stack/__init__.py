"""Rules on what an interpreter has."""
