"""Reads a snapshot, which may be a stranger's."""

import os
from typing import Any

from jetbench.board.snapshot.replay import FORMAT, FORMAT_KEY, SECTIONS, SnapshotRoot
from jetbench.board.snapshot.stack_types import wrongly_typed
from jetbench.errors import InputError
from jetbench.record import Facts
from jetbench.record.foreign_json import Damaged, checked_values, parse_json

# A real snapshot has under 100 kB, a few hundred entries and values of a few kB.
MAX_BYTES = 4 * 2**20
MAX_ENTRIES = 5000
MAX_KEY_CHARS = 512
MAX_PATH_DEPTH = 16
MAX_TEXT_CHARS = 2**18
MAX_DEPTH = 12


def load_snapshot(path: str) -> SnapshotRoot:
    try:
        snapshot = _parse(path, _read(path))
        for value in checked_values(snapshot, MAX_DEPTH):
            _check_size(value)
        _check_board(snapshot)
        _check_stack(snapshot.get("stack"))
    except Damaged as fault:
        raise InputError(f"The snapshot {path!r} is damaged: {fault}. Save it again.") from None
    return SnapshotRoot(snapshot)


def _read(path: str) -> bytes:
    if not os.path.isfile(path):
        raise InputError(f"{path!r} is neither a folder nor a regular file.")
    try:
        with open(path, "rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path!r}: {error.strerror}.") from None
    if len(data) > MAX_BYTES:
        raise InputError(f"{path!r} is over {MAX_BYTES // 2**20} MiB, too large for a snapshot.")
    return data


def _parse(path: str, data: bytes) -> Facts:
    try:
        snapshot = parse_json(data)
    except (ValueError, RecursionError) as error:
        if FORMAT_KEY.encode() in data:
            raise Damaged(f"it is cut short or not valid JSON ({error})") from None
        snapshot = None
    if not isinstance(snapshot, dict) or FORMAT_KEY not in snapshot:
        raise InputError(f"{path!r} is not a snapshot. 'jetbench snapshot FILE' makes one.")
    version = snapshot[FORMAT_KEY]
    if type(version) is not int or version < 1:
        raise Damaged("it has no format number")
    if version > FORMAT:
        raise InputError(
            f"{path!r} is a snapshot of format {version}, and this jetbench reads format {FORMAT}. "
            "Update jetbench."
        )
    return snapshot


def _check_size(value: Any) -> None:
    if isinstance(value, (dict, list)) and len(value) > MAX_ENTRIES:
        raise Damaged(f"a part has over {MAX_ENTRIES} entries")
    if isinstance(value, dict) and any(len(key) > MAX_KEY_CHARS for key in value):
        raise Damaged(f"a path or name is over {MAX_KEY_CHARS} characters")
    if isinstance(value, str) and len(value) > MAX_TEXT_CHARS:
        raise Damaged(f"a text is over {MAX_TEXT_CHARS} characters")


def _check_board(snapshot: Facts) -> None:
    if not isinstance(snapshot.get("whole"), bool):
        raise Damaged("'whole' is neither true nor false")
    board = snapshot.get("board")
    for section, is_valid in SECTIONS.items():
        entries = board.get(section) if isinstance(board, dict) else None
        if not isinstance(entries, dict):
            raise Damaged(f"it has no table of the board's {section!r}")
        for key, value in entries.items():
            if key.count("/") > MAX_PATH_DEPTH:
                raise Damaged(f"a path is over {MAX_PATH_DEPTH} folders deep")
            if not is_valid(value):
                raise Damaged(f"{key!r} in {section!r} has a value of the wrong type")


def _check_stack(stack: Any) -> None:
    if not isinstance(stack, dict):
        raise Damaged("it has no table of the stack's facts")
    fault = wrongly_typed(stack)
    if fault:
        raise Damaged(f"{fault!r} has a value of the wrong type")
