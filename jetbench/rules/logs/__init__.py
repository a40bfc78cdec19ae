"""Rules on what a log held."""
