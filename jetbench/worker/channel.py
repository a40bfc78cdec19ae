"""The worker's end of the protocol: one JSON object a line, sent as soon as it is known."""

import json
import os
import time
from contextlib import contextmanager
from typing import Any, Dict, Iterator


class Channel:
    def __init__(self, fd: int) -> None:
        os.set_inheritable(fd, False)
        self._pipe = os.fdopen(fd, "w", buffering=1)
        self._answers = os.fdopen(fd, "rb", closefd=False)

    def report(self, **facts: Any) -> None:
        self._send(report=facts)

    def ask(self, **question: Any) -> Dict[str, Any]:
        """Waits for the parent's answer."""
        return self._exchange(ask=question)

    def wait(self, **reply: Any) -> Dict[str, Any]:
        """Replies to the last order, and gives the next. The parent stops us meanwhile."""
        return self._exchange(waiting=reply)

    @contextmanager
    def phase(self, name: str) -> Iterator[None]:
        """Times a stretch of work on the monotonic clock, which all processes share."""
        self._send(begin=name)
        start = time.monotonic()
        yield
        end = time.monotonic()
        self._send(phase=name, start=start, end=end)

    def end(self, kind: str, message: str) -> None:
        self._send(ended=kind, message=message)

    def _exchange(self, **event: Any) -> Dict[str, Any]:
        self._send(**event)
        return dict(json.loads(self._answers.readline()))

    def _send(self, **event: Any) -> None:
        self._pipe.write(json.dumps(event) + "\n")
