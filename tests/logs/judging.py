"""Shared by the tests of the log reader and its rules."""

from pathlib import Path

from jetbench.logs import read_text
from jetbench.rules.engine import judge
from tests.support.records import record_from


def explained(text, command="explain", **facts):
    return judge(record_from(command, details={"log": read_text(text)}, **facts))


def ids(record):
    return [found.id for found in record.findings]


def messages():
    """From messages.txt: each log, and the ids that the heading above it expects."""
    cases = []
    for row in Path(__file__).with_name("messages.txt").read_text().splitlines():
        if row.startswith("##"):
            expected = row.split()[1:]
        else:
            cases.append((row.replace("\\n", "\n"), expected))
    return cases


def stamped(second, message):
    return f"2024-03-05 10:{second // 60:02}:{second % 60:02}.000000: I a/b.cc:1] {message}\n"
