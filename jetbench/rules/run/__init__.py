"""Rules on the measuring itself."""
