"""Functions from a record to blocks. Each gives none for a record without its data."""
