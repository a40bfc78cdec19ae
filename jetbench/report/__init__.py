"""Turns a record into blocks (document.py), and blocks into a format (formats/, html/)."""
