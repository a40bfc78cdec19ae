"""All that the doctor reads, in one file that gives the same findings on any machine."""

from jetbench.board.snapshot.loading import load_snapshot
from jetbench.board.snapshot.recording import RecordingRoot
from jetbench.board.snapshot.saving import save_snapshot

__all__ = ["RecordingRoot", "load_snapshot", "save_snapshot"]
