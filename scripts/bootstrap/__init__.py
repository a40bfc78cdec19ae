"""Sets up the private environments under .venvs/, with the standard library alone."""
