"""One description of each runtime: its formats, its candidates, what it needs, how to get it.

A module here that has a `RUNTIME` is found by catalogue.py.
"""
