"""Orders trials, and turns them into results."""
