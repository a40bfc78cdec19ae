"""The public functions, a file a topic. docs/api.md describes their arguments."""
