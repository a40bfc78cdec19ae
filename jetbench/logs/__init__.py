"""Turns a log into facts: known messages, op placement, stalls and tegrastats samples."""

from jetbench.logs.reader import LogReader, read_log, read_text
from jetbench.logs.tegrastats import log_results

__all__ = ["LogReader", "log_results", "read_log", "read_text"]
