"""Archives the files that a change will replace, so that its undo needs neither pip nor network."""

import contextlib
import glob
import os
import shutil
import tarfile
import tempfile
from typing import List, Sequence

from jetbench.fix import journal
from jetbench.fix.journal import FilesBefore
from jetbench.fix.privileges import Account, acting_as


def capture(
    owner: Account, folders: Sequence[str], patterns: Sequence[str], parents: Sequence[str] = ()
) -> FilesBefore:
    """Whatever matches a pattern in a folder. `parents` may be made by the change, if absent."""
    descriptor, archive = tempfile.mkstemp(".tar", "before-", journal.FOLDER)
    with open(descriptor, "wb") as file:
        with acting_as(owner), tarfile.open(fileobj=file, mode="w") as tar:
            for path in _matches(folders, patterns):
                tar.add(path)
        file.flush()
        os.fsync(descriptor)
    above = [os.path.join(folder, name) for folder in folders for name in parents]
    return {
        "owner": list(owner),
        "folders": list(folders),
        "patterns": list(patterns),
        "archive": os.path.basename(archive),
        "absent": [path for path in above if not os.path.exists(path)],
    }


def restore(before: FilesBefore) -> None:
    """As the files' owner, so that no link in their folders can lead root astray."""
    path, (uid, gid) = os.path.join(journal.FOLDER, before["archive"]), before["owner"]
    folders = tuple(folder + "/" for folder in before["folders"] if os.path.isdir(folder))
    with tarfile.open(path) as tar, acting_as((uid, gid)):
        members = tar.getmembers()  # Finds a damaged archive before anything is removed.
        for match in _matches(folders, before["patterns"]):
            if os.path.isdir(match) and not os.path.islink(match):
                shutil.rmtree(match)
            else:
                os.remove(match)
        tar.extraction_filter = lambda member, _: member  # Our own: keep owners and modes.
        tar.extractall("/", (each for each in members if _still_belongs("/" + each.name, folders)))
        for made in before["absent"]:
            with contextlib.suppress(OSError):  # Another package has moved in.
                os.rmdir(made)


def _still_belongs(path: str, folders: Sequence[str]) -> bool:
    """Not if its environment has since been deleted, nor the bytecode of a package that has."""
    package, is_bytecode, _ = path.partition("/__pycache__")
    return path.startswith(tuple(folders)) and (not is_bytecode or os.path.isdir(package))


def _matches(folders: Sequence[str], patterns: Sequence[str]) -> List[str]:
    found = (
        glob.glob(os.path.join(glob.escape(folder), pattern), recursive=True)
        for folder in folders
        for pattern in patterns
    )
    # `**` follows links to folders, and so can reach one file by two paths, or leave the folder.
    inside = tuple(os.path.join(folder, "") for folder in folders)
    paths = {
        os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path))
        for paths in found
        for path in paths
    }
    return sorted(path for path in paths if path.startswith(inside))
