"""A against B, measured now or from saved records."""
