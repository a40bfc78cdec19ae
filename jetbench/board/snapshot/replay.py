"""A root that answers from a snapshot. Its paths are mere keys: nothing is opened or run."""

from collections import defaultdict
from typing import Any, Callable, Dict, List, Optional, Sequence, Set

from jetbench.board.root import Disk, Root, Unreadable
from jetbench.record import Facts

FORMAT_KEY = "jetbench_snapshot"
FORMAT = 1


def _is_text(value: Any) -> bool:
    return isinstance(value, str)


def _is_size(value: Any) -> bool:
    return type(value) is int and value >= 0


# Each section maps a path (in `commands`, a command line) to a value that passes this test.
SECTIONS: Dict[str, Callable[[Any], bool]] = {
    "files": _is_text,
    "unreadable": _is_text,
    "sizes": lambda size: size is None or _is_size(size),  # None: only its presence was asked.
    "links": _is_text,
    "commands": _is_text,
    "may_write": lambda allowed: isinstance(allowed, bool),
    "disks": lambda disk: isinstance(disk, list) and len(disk) == 2 and all(map(_is_size, disk)),
}


class SnapshotRoot(Root):
    def __init__(self, snapshot: Facts) -> None:
        self.whole = snapshot["whole"]
        self.stack = snapshot["stack"]
        self._answers = snapshot["board"]
        self._names: Dict[str, Set[str]] = defaultdict(set)
        for section in ("files", "unreadable", "sizes"):
            for path in self._answers[section]:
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
