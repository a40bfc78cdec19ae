"""Arguments that many of the functions take."""

import os
from typing import Collection, Optional

from jetbench.board.opening import open_root
from jetbench.board.root import Root
from jetbench.causes import catalogue
from jetbench.errors import InputError
from jetbench.record.files import Path
from jetbench.rules.engine import all_rules, require_known


def path_text(path: Optional[Path]) -> Optional[str]:
    return None if path is None else os.fspath(path)


def require_findings(ids: Collection[str]) -> None:
    """A finding's id, or a check's: two checks look for no cause of their own."""
    require_known(ids, {*catalogue(), *(rule.id for rule in all_rules())}, "finding")


def measurable_root(path: Optional[Path]) -> Root:
    root = open_root(path_text(path))
    if root.stack is not None:
        raise InputError(f"{path} is a snapshot of another machine, which only the doctor can use.")
    return root
