"""All access to the board goes through a Root: this machine's `/`, a folder or a snapshot."""

import abc
import errno
import fnmatch
import os
import posixpath
import re
import stat
import subprocess
from typing import List, NamedTuple, Optional, Sequence

from jetbench.launch.output import output_of
from jetbench.record.types.stack import Stack

MAX_FILE_BYTES = 32 * 2**20  # The largest file read, dpkg's status, has about 3 MiB.
MAX_LINKS = 40  # As in Linux.
COMMAND_TIMEOUT_S = 10
_INTEGER = re.compile(r"-?[0-9]{1,20}")  # The kernel prints at most 64 bits.


class Unreadable(Exception):
    """A file gave no text, or a reader no fact; the message says why."""


class Disk(NamedTuple):
    total_bytes: int
    free_bytes: int


class Root(abc.ABC):
    """A board's files, by their absolute paths on the board."""

    live = False  # It is this machine's `/`.
    whole = False  # What it lacks, the board lacks. A folder may hold just a few files.
    stack: Optional[Stack] = None  # Only a snapshot brings its own.

    @abc.abstractmethod
    def text(self, path: str) -> str:
        """The file's stripped text. Raises Unreadable."""

    @abc.abstractmethod
    def exists(self, path: str) -> bool: ...

    @abc.abstractmethod
    def size(self, path: str) -> Optional[int]: ...

    @abc.abstractmethod
    def names_in(self, folder: str) -> List[str]: ...

    @abc.abstractmethod
    def resolve(self, path: str) -> str:
        """The path with every link followed."""

    def run(self, argv: Sequence[str]) -> Optional[str]:
        """A command's stdout and stderr, whatever its exit status; None if it did not run."""
        return None

    def may_write(self, path: str) -> Optional[bool]:
        """Whether the board's user may open the path for reading and writing, if known."""
        return None

    def disk(self, path: str) -> Optional[Disk]:
        """The file system that holds the path, if known."""
        return None

    def glob(self, pattern: str) -> List[str]:
        """The existing paths that match, sorted. A wildcard never crosses a slash."""
        paths = [""]
        for part in filter(None, pattern.split("/")):
            is_wild = bool(set(part) & set("*?["))
            paths = [
                f"{path}/{name}"
                for path in paths
                for name in (
                    fnmatch.filter(self.names_in(path or "/"), part) if is_wild else [part]
                )
            ]
        return sorted(filter(self.exists, paths))

    def read(self, path: str) -> Optional[str]:
        try:
            return self.text(path)
        except Unreadable:
            return None

    def read_int(self, path: str) -> Optional[int]:
        text = self.read(path) or ""
        return int(text) if _INTEGER.fullmatch(text) else None

    def why_unreadable(self, path: str) -> str:
        """Why the file gave no value, for a reader that got none from it."""
        try:
            return f"{path} is not in the expected form" if self.text(path) else f"{path} is empty"
        except Unreadable as reason:
            return str(reason)


class FolderRoot(Root):
    """A copy of a board's files. Links resolve inside it, as under chroot."""

    def __init__(self, folder: str) -> None:
        self._folder = os.path.abspath(folder).rstrip("/")

    def _on_disk(self, path: str) -> str:
        return self._folder + self._follow(path)

    def _follow(self, path: str) -> str:
        done, waiting, links = "", path.split("/")[::-1], 0
        while waiting:
            name = waiting.pop()
            if name == "..":
                done = done.rpartition("/")[0]
            elif name not in ("", "."):
                here = f"{done}/{name}"
                if not os.path.islink(self._folder + here):
                    done = here
                    continue
                links += 1
                if links > MAX_LINKS:
                    raise OSError(errno.ELOOP, os.strerror(errno.ELOOP))
                target = os.readlink(self._folder + here)
                done = "" if target.startswith("/") else done
                waiting.extend(target.split("/")[::-1])
        return done or "/"

    def _stat(self, path: str) -> Optional[os.stat_result]:
        try:
            return os.stat(self._on_disk(path))
        except (OSError, ValueError):
            return None

    def text(self, path: str) -> str:
        try:
            data = _regular_file_bytes(self._on_disk(path))
        except (FileNotFoundError, NotADirectoryError, ValueError):
            raise Unreadable(f"{path} is missing") from None
        except OSError as error:
            raise Unreadable(f"{path} cannot be read: {error.strerror}") from None
        return data.decode("utf-8-sig", "replace").strip(" \t\r\n\0")

    def exists(self, path: str) -> bool:
        return self._stat(path) is not None

    def size(self, path: str) -> Optional[int]:
        found = self._stat(path)
        return found.st_size if found else None

    def names_in(self, folder: str) -> List[str]:
        try:
            return os.listdir(self._on_disk(folder))
        except (OSError, ValueError):
            return []

    def resolve(self, path: str) -> str:
        try:
            return self._follow(path)
        except (OSError, ValueError):
            return posixpath.normpath(path)


class LiveRoot(FolderRoot):
    live = True
    whole = True

    def __init__(self) -> None:
        super().__init__("/")

    def _on_disk(self, path: str) -> str:
        return path

    def run(self, argv: Sequence[str]) -> Optional[str]:
        # NVIDIA's tools are in sbin, which cron and some users do not have on PATH.
        search_path = os.environ.get("PATH", os.defpath) + ":/usr/sbin:/sbin"
        environment = {**os.environ, "PATH": search_path, "LC_ALL": "C"}
        try:
            return output_of(argv, environment, COMMAND_TIMEOUT_S)[1]
        except (OSError, subprocess.TimeoutExpired):
            return None

    def may_write(self, path: str) -> Optional[bool]:
        return os.access(path, os.R_OK | os.W_OK) if self.exists(path) else None

    def disk(self, path: str) -> Optional[Disk]:
        try:
            usage = os.statvfs(path)
        except OSError:
            return None
        return Disk(usage.f_blocks * usage.f_frsize, usage.f_bavail * usage.f_frsize)


def _regular_file_bytes(path: str) -> bytes:
    if not stat.S_ISREG(os.stat(path).st_mode):  # Opening a FIFO or a device can block or act.
        raise OSError(errno.EINVAL, "not a regular file")
    # os.read, since a file object turns a sleeping sensor's EAGAIN into None or a TypeError.
    descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    try:
        data = bytearray()
        for chunk in iter(lambda: os.read(descriptor, 2**16), b""):
            data += chunk
            if len(data) > MAX_FILE_BYTES:
                raise OSError(errno.EFBIG, f"larger than {MAX_FILE_BYTES // 2**20} MiB")
        return bytes(data)
    finally:
        os.close(descriptor)
