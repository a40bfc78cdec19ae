"""Cuts a stream of bytes into numbered lines, free of what terminals and loggers added."""

import codecs
import re
from typing import List, Tuple

Line = Tuple[int, str]

# Longer lines come in pieces that share a number, so that an endless one needs no more memory.
PIECE_CHARS = 4000
_SHOWN_CHARS = 320  # Enough for TensorFlow's header and the start of its message.

# The escape character, and what syslog, `cat -v` and a web form turn it into.
_ESCAPE_MARKS = ("\x1b", "#033", "^[", "\ufffd")
_ESCAPE = re.compile(
    r"(?:\x1b|#033|\^\[|\ufffd)\[[0-9;?]{0,30}[A-Za-z]|\x1b\][^\x07\n]{0,200}\x07|\ufffd"
)
# Controls, and the marks that hide or reorder text. None may reach the user's terminal.
_UNPRINTABLE = re.compile(
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u200b-\u200f\u2028-\u202e\u2066-\u2069\ufeff]"
)
_PREFIX = re.compile(
    r"""(?: \#\d{1,3}\ \d{1,5}\.\d{1,3}\s                      # docker build
          | [\s>\#|]                                            # indents and quote marks
          | E\ {3}                                              # pytest
          | [A-Za-z][\w.-]{0,60}\ {1,40}\|(?:\ |$)              # compose
          | (?:[A-Z][a-z]{2}\ [\ \d]\d\ [\d:.]{8,15} | \d{4}-\d\d-\d\dT[\d:.+-]{8,24})
            \ [\w.-]{1,64}\ [^\s:]{1,64}:(?:\ |$)               # journal and syslog
          | \d{4}-\d\d-\d\dT[\d:.]{8,18}Z(?:\ |$)               # docker logs -t, CI
          | \[\ {0,5}\d{1,7}\.\d{6}\]\                          # dmesg
          | \[[\w.]{1,60}-\d{1,3}\]\                            # ros2 launch
        )*""",
    re.VERBOSE,
)


class LineSplitter:
    """Numbers lines as `grep -n` does. Blank ones are counted but not returned."""

    def __init__(self) -> None:
        self._decoder = codecs.getincrementaldecoder("utf-8-sig")(errors="replace")
        self._unfinished = ""
        self._number = 1
        self.last_number = 0

    def split(self, chunk: bytes) -> List[Line]:
        """The lines that this chunk completes."""
        text = self._unfinished + self._decoder.decode(chunk)
        end = text.rfind("\n") + 1
        end += (len(text) - end) // PIECE_CHARS * PIECE_CHARS
        self._unfinished = text[end:]
        return self._lines(text[:end])

    def rest(self) -> List[Line]:
        """The last line, if no line break ended it."""
        text, self._unfinished = self._unfinished, ""
        return self._lines(text)

    def _lines(self, text: str) -> List[Line]:
        if any(mark in text for mark in _ESCAPE_MARKS):
            text = _ESCAPE.sub("", text)
        rows = text.split("\n")
        pieces = [
            (number, _PREFIX.sub("", piece, 1).rstrip())
            for number, row in enumerate(rows, self._number)
            for piece in ((row,) if len(row) <= PIECE_CHARS and row.isprintable() else _pieces(row))
        ]
        lines = [line for line in pieces if line[1]]
        self._number += len(rows) - 1
        if lines:
            self.last_number = lines[-1][0]
        return lines


def _pieces(row: str) -> List[str]:
    row = row.replace("\u00a0", " ")  # Web pages keep spaces from collapsing this way.
    return [
        part[start : start + PIECE_CHARS]
        for part in _UNPRINTABLE.sub("", row).split("\r")  # A progress bar redraws its line.
        for start in range(0, len(part), PIECE_CHARS)
    ]


def excerpt(text: str, around: int = 0) -> str:
    """A line short enough to show, which keeps what follows the position `around`."""
    start = 0 if around < _SHOWN_CHARS * 2 // 3 else around - _SHOWN_CHARS // 2
    end = start + _SHOWN_CHARS
    return ("..." if start else "") + text[start:end] + ("..." if end < len(text) else "")
