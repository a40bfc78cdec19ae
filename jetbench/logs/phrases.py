"""Finds phrases in lines, however they were wrapped, spaced, quoted or capitalised."""

import bisect
import itertools
import re
import string
from functools import lru_cache
from typing import Iterator, List, NamedTuple, Optional, Pattern, Sequence, Tuple

from jetbench.logs.messages import MESSAGES, Message

_IGNORED = b" \t'\"`"
DIGITS = string.digits.encode()
_LOWER = bytes.maketrans(string.ascii_uppercase.encode(), string.ascii_lowercase.encode())
# A phrase's plain start. A character that a quantifier follows may be absent, so it is left out.
_PLAIN_START = re.compile(rb"(?:(?:[^\\.()\[\]{}?*+|^$]|\\[^\w])(?![?*{]))*")
_KEYWORD_CHARS = 24  # Shorter than any terminal, so a keyword spans two lines at most.


class Found(NamedTuple):
    message: Message
    first: int  # Indices of the lines that the phrase starts and ends in.
    last: int
    share: float  # How far into the first line it starts, from 0 to 1.
    wording: bytes
    value: Optional[str]


def squeeze(text: str) -> bytes:
    """Lower case, without spaces and quote marks; forums curl those, so only ASCII is kept."""
    return text.encode("ascii", "ignore").translate(_LOWER, _IGNORED)


def keyword(phrase: str) -> bytes:
    """Text that any match of the phrase holds, once digits are dropped from both."""
    start = _PLAIN_START.findall(squeeze(phrase))[0]
    return start.replace(b"\\", b"").translate(None, DIGITS)[:_KEYWORD_CHARS]


def find_messages(lines: Sequence[str]) -> Iterator[Found]:
    squeezed = squeeze("\n".join(lines))
    digest = _digest(squeezed)
    candidates = [(message, phrase) for word, message, phrase in _keywords() if word in digest]
    if not candidates:
        return
    rows = squeezed.split(b"\n")
    ends = list(itertools.accumulate(map(len, rows)))
    text = b"".join(rows)
    for message, phrase in candidates:
        span = None
        for match in _compiled(phrase).finditer(text):
            first = bisect.bisect_right(ends, match.start())
            last = bisect.bisect_left(ends, match.end(), first)
            if span == (first, last):  # Once a line is enough, and keeps the time linear.
                continue
            span = (first, last)
            if message.line and not re.search(message.line, "".join(lines[first : last + 1])):
                continue
            share = 1 - (ends[first] - match.start()) / len(rows[first])
            value = match.group(1).decode() if match.lastindex else None
            yield Found(message, first, last, share, match.group(), value)


def _digest(squeezed: bytes) -> bytes:
    """Each distinct line and seam once. Numbers aside, a large log repeats a few lines."""
    shapes = squeezed.translate(None, DIGITS).split()
    seams = {a[-_KEYWORD_CHARS:] + b[:_KEYWORD_CHARS] for a, b in set(zip(shapes, shapes[1:]))}
    return b"\n".join(seams.union(shapes))


@lru_cache(maxsize=None)
def _keywords() -> List[Tuple[bytes, Message, str]]:
    return [
        (keyword(phrase), message, phrase) for message in MESSAGES for phrase in message.phrases
    ]


@lru_cache(maxsize=None)
def _compiled(phrase: str) -> Pattern[bytes]:
    return re.compile(squeeze(phrase))
