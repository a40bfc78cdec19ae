"""The mount table."""

from typing import Dict, NamedTuple, Optional

from jetbench.board.root import Root

MOUNTINFO = "/proc/self/mountinfo"
MOUNTS = "/proc/mounts"


class Mount(NamedTuple):
    source: str
    device_number: Optional[str]  # "179:1". It names the drive where the source is /dev/root.


def read_mounts(root: Root) -> Dict[str, Mount]:
    """By mount point."""
    return parse_mountinfo(root.read(MOUNTINFO) or "") or parse_mounts(root.read(MOUNTS) or "")


def parse_mountinfo(text: str) -> Dict[str, Mount]:
    mounts = {}
    for line in text.splitlines():
        place, _, file_system = (part.split() for part in line.partition(" - "))
        if len(place) >= 5 and len(file_system) >= 2:
            mounts[place[4]] = Mount(file_system[1], place[2])
    return mounts


def parse_mounts(text: str) -> Dict[str, Mount]:
    rows = (line.split() for line in text.splitlines())
    return {row[1]: Mount(row[0], None) for row in rows if len(row) >= 2}
