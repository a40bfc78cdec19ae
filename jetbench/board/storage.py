"""The mount table, the drive that holds the system, and the room left on it."""

import re
from typing import Dict, NamedTuple, Optional

from jetbench.board.root import Root, Unreadable
from jetbench.record.types.board import Board, DiskSpace, Drive

# A container's root is an overlay, but its hosts file comes from the drive that holds its image.
SYSTEM_MOUNT_POINTS = ("/", "/etc/hosts")
_DRIVE = re.compile(r"/(mmcblk\d{1,3}|nvme\d{1,3}n\d{1,3}|sd[a-z]{1,2})(?:p?\d{1,3})?$")
_CARD_KINDS = {"SD": "SD card", "MMC": "eMMC"}
MOUNTINFO = "/proc/self/mountinfo"
MOUNTS = "/proc/mounts"


def read_system_drive(root: Root, board: Board) -> Drive:
    mounts = read_mounts(root)
    for mount in (mounts[point] for point in SYSTEM_MOUNT_POINTS if point in mounts):
        drive = drive_in(mount.source)
        if not drive and mount.device_number:
            drive = drive_in(root.resolve(f"/sys/dev/block/{mount.device_number}"))
        if drive:
            return {"device": drive, "kind": _kind(root, drive)}
    raise Unreadable("the mount table does not show which drive holds /")


def drive_in(device_path: str) -> Optional[str]:
    """The drive's name in the path of a drive or of one of its partitions."""
    found = _DRIVE.search(device_path)
    return found.group(1) if found else None


def read_disk(root: Root, board: Board) -> DiskSpace:
    disk = root.disk("/")
    if disk is None:
        raise Unreadable("a folder does not show the board's free space")
    return {"total_mib": disk.total_bytes // 2**20, "free_mib": disk.free_bytes // 2**20}


def _kind(root: Root, device: str) -> str:
    if not device.startswith("mmcblk"):
        return "NVMe" if device.startswith("nvme") else "USB or SATA"
    path = f"/sys/block/{device}/device/type"
    card = root.read(path) or root.read(f"/sys/class/block/{device}/device/type")
    if card not in _CARD_KINDS:
        raise Unreadable(root.why_unreadable(path))
    return _CARD_KINDS[card]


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
