"""A record as the terminal shows it, on one line."""

from jetbench.report.document import document
from jetbench.report.formats.terminal import render_terminal
from jetbench.report.screen import screen


def on_screen(record):
    return " ".join(render_terminal(screen(record)).split())


def in_full(record):
    return " ".join(render_terminal(document(record)).split())
