"""Opens the board that `--root` names."""

import os
from typing import Optional

from jetbench.board.root import FolderRoot, LiveRoot, Root
from jetbench.board.snapshot.loading import load_snapshot
from jetbench.errors import InputError


def open_root(path: Optional[str]) -> Root:
    """A folder, a snapshot file, or by default this machine."""
    if path is None or (path and os.path.realpath(path) == "/"):
        return LiveRoot()
    if os.path.isdir(path):
        return FolderRoot(path)
    if not os.path.exists(path):
        raise InputError(f"There is no folder or snapshot at {path!r}.")
    return load_snapshot(path)
