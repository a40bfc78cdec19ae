"""Rules on a watched program."""
