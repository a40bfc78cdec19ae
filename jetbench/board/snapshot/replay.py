"""A root that answers from a snapshot. Its paths are mere keys: nothing is opened or run."""

from collections import defaultdict
from typing import Dict, List, Optional, Sequence, Set

from jetbench.board.root import Disk, Root, Unreadable
from jetbench.compat import NotRequired, TypedDict
from jetbench.record.files import JsonFile
from jetbench.record.types.stack import Stack

# A real snapshot has under 100 kB.
SNAPSHOT_FILE = JsonFile(
    "snapshot", "'jetbench snapshot FILE' makes one.", 4, 12, version_key="jetbench_snapshot"
)


class Answers(TypedDict):
    """Each by its path."""

    files: Dict[str, str]
    unreadable: Dict[str, str]
    sizes: Dict[str, Optional[int]]  # None: only its presence was asked.
    links: Dict[str, str]
    commands: Dict[str, str]  # By the command line.
    may_write: Dict[str, bool]
    disks: Dict[str, List[int]]


class Snapshot(TypedDict):
    jetbench_snapshot: int
    jetbench: NotRequired[str]
    whole: bool
    stack: Stack
    board: Answers


class SnapshotRoot(Root):
    def __init__(self, snapshot: Snapshot) -> None:
        self.whole = snapshot["whole"]
        self.stack = snapshot["stack"]
        self._answers = snapshot["board"]
        self._names: Dict[str, Set[str]] = defaultdict(set)
        for path in (
            *self._answers["files"],
            *self._answers["unreadable"],
            *self._answers["sizes"],
        ):
            self._add(path)

    def _add(self, path: str) -> None:
        while path and not self.exists(path):
            path, _, name = path.rpartition("/")
            self._names[path].add(name)

    def text(self, path: str) -> str:
        if path not in self._answers["files"]:
            raise Unreadable(self._answers["unreadable"].get(path, f"{path} is missing"))
        return self._answers["files"][path]

    def exists(self, path: str) -> bool:
        folder, _, name = path.rpartition("/")
        return name in self._names.get(folder, ())

    def size(self, path: str) -> Optional[int]:
        return self._answers["sizes"].get(path)

    def names_in(self, folder: str) -> List[str]:
        return list(self._names.get(folder.rstrip("/"), ()))

    def resolve(self, path: str) -> str:
        return self._answers["links"].get(path, path)

    def run(self, argv: Sequence[str]) -> Optional[str]:
        return self._answers["commands"].get(" ".join(argv))

    def may_write(self, path: str) -> Optional[bool]:
        return self._answers["may_write"].get(path)

    def disk(self, path: str) -> Optional[Disk]:
        sizes = self._answers["disks"].get(path)
        return Disk(*sizes) if sizes else None
