"""The public functions. docs/api.md describes their arguments."""

import os
from typing import Collection, Optional, Union

from jetbench.board import read_board
from jetbench.board.root import Root, open_root
from jetbench.causes import catalogue
from jetbench.record import Facts, Record
from jetbench.rules.engine import judge, require_known, rules_for
from jetbench.stack import find_python, read_stack

Path = Union[str, "os.PathLike[str]"]


def doctor(
    *,
    python: Optional[Path] = None,
    root: Optional[Path] = None,
    quick: bool = False,
    only: Collection[str] = (),
    silence: Collection[str] = (),
) -> Record:
    """Check the board and the TensorFlow stack."""
    require_known(only, {rule.id for rule in rules_for("doctor")}, "check")
    require_known(silence, catalogue(), "finding")
    board_root = open_root(_text(root))
    board = read_board(board_root)  # First, while no probe takes memory.
    stack = _stack(board_root, python, quick)
    return judge(Record("doctor", board=board, stack=stack), only, silence)


def snapshot(
    file: Path, *, python: Optional[Path] = None, root: Optional[Path] = None, quick: bool = False
) -> None:
    """Save all that the doctor reads."""
    from jetbench.board.snapshot import RecordingRoot, save_snapshot

    recording = RecordingRoot(open_root(_text(root)))
    read_board(recording)
    save_snapshot(os.fspath(file), recording, _stack(recording, python, quick))


def explain(log: Path, *, silence: Collection[str] = ()) -> Record:
    """Name the causes in a log file; "-" is standard input."""
    from jetbench.logs import log_results, read_log

    require_known(silence, catalogue(), "finding")
    facts = read_log(os.fspath(log))
    record = Record("explain", results=log_results(facts, os.fspath(log)), details={"log": facts})
    return judge(record, silence=silence)


def _stack(root: Root, python: Optional[Path], quick: bool) -> Facts:
    if root.stack is not None and python is None:
        return root.stack
    return read_stack(find_python(_text(python)), root, quick)


def _text(path: Optional[Path]) -> Optional[str]:
    return None if path is None else os.fspath(path)
