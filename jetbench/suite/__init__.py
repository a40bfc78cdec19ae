"""The config of a suite, and its scheduled run."""
