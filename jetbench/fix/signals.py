"""Makes sure that a request to end leads to the clean-up, and never cuts it short."""

import contextlib
import os
import signal
import threading
from typing import Any, Callable, ContextManager, Iterator, List, Sequence

_ENDINGS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def endings_raised() -> ContextManager:
    """By default SIGTERM ends Python without running any `finally`."""

    def leave(number: int, _: Any) -> None:
        raise SystemExit(128 + number)

    return _handled([each for each in _ENDINGS if signal.getsignal(each) is signal.SIG_DFL], leave)


@contextlib.contextmanager
def endings_deferred() -> Iterator[None]:
    arrived: List[int] = []
    try:
        with _handled(_ENDINGS, lambda number, _: arrived.append(number)):
            yield
    finally:
        if arrived:
            os.kill(os.getpid(), arrived[0])


@contextlib.contextmanager
def _handled(numbers: Sequence[int], handler: Callable[[int, Any], None]) -> Iterator[None]:
    is_main = threading.current_thread() is threading.main_thread()  # No other may set handlers.
    earlier = {number: signal.signal(number, handler) for number in numbers if is_main}
    try:
        yield
    finally:
        for number, previous in earlier.items():
            signal.signal(number, previous)
