"""Reads a snapshot, which may be a stranger's."""

import os
from typing import Any

from jetbench.board.snapshot.replay import SNAPSHOT_FILE, Answers, Snapshot, SnapshotRoot
from jetbench.errors import InputError
from jetbench.record.checking import Damaged, check_type

# A real snapshot has a few hundred entries, and values of a few kB.
MAX_ENTRIES = 5000
MAX_KEY_CHARS = 512
MAX_PATH_DEPTH = 16
MAX_TEXT_CHARS = 2**18


def load_snapshot(path: str) -> SnapshotRoot:
    if not os.path.isfile(path):
        raise InputError(f"{path!r} is neither a folder nor a regular file.")
    snapshot: Any = SNAPSHOT_FILE.read(path)
    try:
        _check_size(snapshot)
        check_type(snapshot, Snapshot, whole=(Snapshot, Answers))
        _check_board(snapshot["board"])
    except Damaged as fault:
        raise SNAPSHOT_FILE.damaged(repr(path), fault) from None
    return SnapshotRoot(snapshot)


def _check_size(value: Any) -> None:
    if isinstance(value, str) and len(value) > MAX_TEXT_CHARS:
        raise Damaged(f"a text is over {MAX_TEXT_CHARS} characters")
    if isinstance(value, dict) and any(len(key) > MAX_KEY_CHARS for key in value):
        raise Damaged(f"a path or name is over {MAX_KEY_CHARS} characters")
    if isinstance(value, (dict, list)):
        if len(value) > MAX_ENTRIES:
            raise Damaged(f"a part has over {MAX_ENTRIES} entries")
        for item in value.values() if isinstance(value, dict) else value:
            _check_size(item)


def _check_board(board: Answers) -> None:
    paths = (*board["files"], *board["unreadable"], *board["sizes"])
    if any(path.count("/") > MAX_PATH_DEPTH for path in paths):
        raise Damaged(f"a path is over {MAX_PATH_DEPTH} folders deep")
    disks = board["disks"].values()
    sizes = [*filter(None, board["sizes"].values()), *(size for disk in disks for size in disk)]
    if min(sizes, default=0) < 0 or any(len(disk) != 2 for disk in disks):
        raise Damaged("a size has a value of the wrong type")
