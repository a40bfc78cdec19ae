"""Turns a record into blocks (document.py), and blocks into a format (a file each)."""
