"""Pure functions from a record to findings. Every module below here is loaded."""
