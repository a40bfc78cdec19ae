"""The name under which a board's runs are stored.

/etc/machine-id is of no use, since cloned SD cards share it; nor is a container's host name.
"""

import hashlib
import os
from typing import Optional

from jetbench.board.container import in_container
from jetbench.board.root import Root
from jetbench.suite.model_config import plain_name

UNNAMED = "unnamed-"
_SERIAL_FILES = (
    "/proc/device-tree/serial-number",
    "/sys/firmware/devicetree/base/serial-number",
    "/sys/module/tegra_fuse/parameters/tegra_chip_uid",
    "/sys/module/fuse_burn/parameters/tegra_chip_uid",
)
# Copying a card or a drive does not copy these, and a container can read them.
_DRIVE_SERIALS = ("/sys/block/mmcblk0/device/cid", "/sys/block/nvme0n1/device/serial")


def board_id(root: Root, store_id: str) -> str:
    named = plain_name(os.environ.get("JETBENCH_BOARD_ID", ""))
    serial = _first_serial(root, *_SERIAL_FILES)
    if named or serial:
        return named or plain_name(serial or "")
    # Only a real network port has a `device`; a container's own has a random address.
    ports = [] if in_container(root) else root.glob("/sys/class/net/e*/device")
    addresses = [f"{os.path.dirname(port)}/address" for port in sorted(ports)]
    hardware = _first_serial(root, *_DRIVE_SERIALS, *addresses)
    if hardware:
        return f"board-{hashlib.sha256(hardware.encode()).hexdigest()[:10]}"
    host = None if in_container(root) else root.read("/etc/hostname")
    return plain_name(f"host-{host}") if host else UNNAMED + store_id


def boot_id(root: Root) -> Optional[str]:
    return root.read("/proc/sys/kernel/random/boot_id")


def _first_serial(root: Root, *paths: str) -> Optional[str]:
    """A module whose EEPROM could not be read gives zeros."""
    texts = ((root.read(path) or "").strip("\0 \n") for path in paths)
    return next((text for text in texts if text.strip("0:x")), None)
