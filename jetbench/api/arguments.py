"""Arguments that many of the functions take."""

import os
from typing import Collection, Optional, Union

from jetbench.board.opening import open_root
from jetbench.board.root import Root
from jetbench.causes import catalogue
from jetbench.errors import InputError
from jetbench.rules.engine import require_known, rules_for

Path = Union[str, "os.PathLike[str]"]


def path_text(path: Optional[Path]) -> Optional[str]:
    return None if path is None else os.fspath(path)


def require_findings(ids: Collection[str]) -> None:
    """A finding's id, or a check's: two checks look for no cause of their own."""
    require_known(ids, {*catalogue(), *(rule.id for rule in rules_for("run"))}, "finding")


def measurable_root(path: Optional[Path]) -> Root:
    root = open_root(path_text(path))
    if root.stack is not None:
        raise InputError(f"{path} is a snapshot of another machine, which only the doctor can use.")
    return root
