"""Loaders: each module has a `Model`, as described in base.py. They import only each other."""
