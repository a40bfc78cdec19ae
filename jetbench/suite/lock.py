"""Lets one run measure at a time. The kernel frees a lock however its holder ends."""

import contextlib
import fcntl
import hashlib
import os
import tempfile
import time
from typing import Iterator

from jetbench.errors import InputError
from jetbench.measure.clock import Clock

_TRY_EVERY_S = 0.2


@contextlib.contextmanager
def run_lock(store: str, board_id: str, clock: Clock, most_s: float) -> Iterator[bool]:
    """Whether the lock was had in time.

    One lock is the machine's, for runs with different stores. The other lies beside the store,
    which is all that two containers share.
    """
    board = hashlib.sha256(board_id.encode()).hexdigest()[:8]
    paths = (
        os.path.join(tempfile.gettempdir(), "jetbench-run.lock"),
        f"{os.path.realpath(store)}.{board}.lock",
    )
    with contextlib.ExitStack() as held:
        locks = [held.enter_context(_opened(path)) for path in paths]
        yield all(_acquire(lock, clock, most_s) for lock in locks)


@contextlib.contextmanager
def _opened(path: str) -> Iterator[int]:
    # Linux refuses O_CREAT on another user's file in /tmp, so an existing one is only opened.
    flags = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
    try:
        try:
            lock = os.open(path, flags | os.O_CREAT | os.O_EXCL)
            with contextlib.suppress(PermissionError):  # FAT has no modes.
                os.fchmod(lock, 0o644)
        except FileExistsError:
            lock = os.open(path, flags)
    except OSError as error:
        raise InputError(f"Cannot open the lock {path}: {error.strerror}.") from error
    try:
        yield lock
    finally:
        os.close(lock)


def _acquire(lock: int, clock: Clock, most_s: float) -> bool:
    while True:
        with contextlib.suppress(BlockingIOError):
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return True
        if clock.elapsed_s >= most_s:
            return False
        clock.show("waiting for another run to end")
        time.sleep(_TRY_EVERY_S)
