"""A root that remembers every answer it gives."""

from typing import List, Optional, Sequence

from jetbench.board.root import Disk, Root, Unreadable
from jetbench.board.snapshot.replay import Answers


class RecordingRoot(Root):
    def __init__(self, root: Root) -> None:
        self.source = root
        self.live, self.whole, self.stack = root.live, root.whole, root.stack
        self.answers = Answers(
            files={}, unreadable={}, sizes={}, links={}, commands={}, may_write={}, disks={}
        )

    def text(self, path: str) -> str:
        """A file is read once, so that the snapshot holds the very values that were judged."""
        files, unreadable = self.answers["files"], self.answers["unreadable"]
        if path not in files and path not in unreadable:
            try:
                files[path] = self.source.text(path)
            except Unreadable as reason:
                if not self.source.exists(path):
                    raise
                unreadable[path] = str(reason)
        if path in unreadable:
            raise Unreadable(unreadable[path])
        return files[path]

    def exists(self, path: str) -> bool:
        found = self.source.exists(path)
        if found:
            self.answers["sizes"].setdefault(path, None)
        return found

    def size(self, path: str) -> Optional[int]:
        size = self.source.size(path)
        if size is not None:
            self.answers["sizes"][path] = size
        return size

    def names_in(self, folder: str) -> List[str]:
        """Not recorded: `glob` keeps only the names that match, through `exists`."""
        return self.source.names_in(folder)

    def resolve(self, path: str) -> str:
        target = self.source.resolve(path)
        if target != path:
            self.answers["links"][path] = target
        return target

    def run(self, argv: Sequence[str]) -> Optional[str]:
        commands, line = self.answers["commands"], " ".join(argv)
        output = commands[line] if line in commands else self.source.run(argv)
        if output is not None:
            commands[line] = output
        return output

    def may_write(self, path: str) -> Optional[bool]:
        allowed = self.source.may_write(path)
        if allowed is not None:
            self.answers["may_write"][path] = allowed
        return allowed

    def disk(self, path: str) -> Optional[Disk]:
        disk = self.source.disk(path)
        if disk is not None:
            self.answers["disks"][path] = list(disk)
        return disk
