"""Blocks, or a record, as text of one kind."""
