"""Writes a snapshot."""

import contextlib
import json
import os

from jetbench.board import read_board
from jetbench.board.snapshot.excerpts import excerpt
from jetbench.board.snapshot.privacy import Anonymiser
from jetbench.board.snapshot.recording import RecordingRoot
from jetbench.board.snapshot.replay import FORMAT, FORMAT_KEY
from jetbench.errors import InputError
from jetbench.record import Facts
from jetbench.version import __version__


def save_snapshot(path: str, recording: RecordingRoot, stack: Facts) -> None:
    """Save what `read_board` read through the recording, and the stack's facts, with no names."""
    anonymiser = Anonymiser(recording.source)
    # The stack's readers look into the user's own folders; their facts are saved, not their reads.
    board_reads = RecordingRoot(recording)
    read_board(board_reads)
    board = board_reads.answers
    files, commands = board["files"].items(), board["commands"].items()
    board["files"] = {name: excerpt(name, text, anonymiser.text) for name, text in files}
    board["commands"] = {line: anonymiser.text(output) for line, output in commands}
    snapshot = {
        FORMAT_KEY: FORMAT,
        "jetbench": __version__,
        "whole": recording.whole,
        "stack": anonymiser.values(stack),
        "board": board,
    }
    _replace_file(path, json.dumps(snapshot, indent=1, allow_nan=False) + "\n")


def _replace_file(path: str, text: str) -> None:
    target = os.path.realpath(path)
    if os.path.exists(path) and not os.path.isfile(path) or not os.path.basename(path):
        raise InputError(f"{path!r} is not a file. Name a file to write, such as my-board.json.")
    draft = os.path.join(os.path.dirname(target), f".snapshot-{os.urandom(6).hex()}")
    try:
        with open(draft, "x", encoding="ascii") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, target)
    except OSError as error:
        raise InputError(f"Cannot write the snapshot {path!r}: {error.strerror}.") from None
    finally:
        with contextlib.suppress(OSError):
            os.unlink(draft)
