"""A command as a line of code in a report or a finding."""

import re
import shlex

_CONTROL = re.compile("[\x00-\x1f\x7f]")


def command_line(*words: str) -> str:
    return "    " + " ".join(map(_quoted, words))


def _quoted(word: str) -> str:
    """A line break, as in `python3 -c`, must not end the command's line."""
    if not _CONTROL.search(word):
        return shlex.quote(word)
    escaped = word.replace("\\", "\\\\").replace("'", "\\'")
    return "$'" + _CONTROL.sub(lambda found: f"\\x{ord(found.group()):02x}", escaped) + "'"
