"""Writes a snapshot."""

import os

from jetbench.board import read_board
from jetbench.board.snapshot.excerpts import excerpt
from jetbench.board.snapshot.privacy import Anonymiser
from jetbench.board.snapshot.recording import RecordingRoot
from jetbench.board.snapshot.replay import SNAPSHOT_FILE, Snapshot
from jetbench.errors import InputError
from jetbench.record.files import write_json
from jetbench.record.types.stack import Stack
from jetbench.version import __version__


def save_snapshot(path: str, recording: RecordingRoot, stack: Stack) -> None:
    """Save what `read_board` read through the recording, and the stack's facts, with no names."""
    anonymiser = Anonymiser(recording.source)
    # The stack's readers look into the user's own folders; their facts are saved, not their reads.
    board_reads = RecordingRoot(recording)
    read_board(board_reads)
    board = board_reads.answers
    files, commands = board["files"].items(), board["commands"].items()
    board["files"] = {name: excerpt(name, text, anonymiser.text) for name, text in files}
    board["commands"] = {line: anonymiser.text(output) for line, output in commands}
    snapshot: Snapshot = {
        "jetbench_snapshot": SNAPSHOT_FILE.version,
        "jetbench": __version__,
        "whole": recording.whole,
        "stack": anonymiser.values(stack),
        "board": board,
    }
    if os.path.exists(path) and not os.path.isfile(path) or not os.path.basename(path):
        raise InputError(f"{path!r} is not a file. Name a file to write, such as my-board.json.")
    try:
        write_json(path, snapshot)
    except OSError as error:
        raise InputError(f"Cannot write the snapshot {path!r}: {error.strerror}.") from None
