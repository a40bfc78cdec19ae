"""Pure functions from a record to findings. Every module here is loaded, a topic each."""
