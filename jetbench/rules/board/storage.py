"""The drive that holds the system."""

from jetbench.causes import finding
from jetbench.record import Holds, Record
from jetbench.rules.registry import Outcome, is_jetson, required, rule

_LEAST_FREE_MIB = 1024  # About one unpacked TensorFlow wheel.


@rule("sd-card-io", Holds.CHECKUP, when=is_jetson)
def not_on_sd_card(record: Record) -> Outcome:
    """The system is not on a microSD card."""
    board = record.board
    drive = required(board)["system_drive"]
    evidence = f"/ is on {drive['device']} ({drive['kind']})"
    if drive["kind"] != "SD card":
        return evidence
    ssd = "a USB 3 SSD" if board.get("family") == "nano" else "an NVMe SSD"  # Its M.2 is for Wi-Fi.
    fix = (
        "If the first load after a boot is much slower than the second, move the Python "
        f"environment, the models and any swap file to {ssd}. To see the cost:\n"
        "    jetbench load-time MODEL --cold"
    )
    return finding("sd-card-io", f"{evidence}.", fix=fix)


@rule("disk-nearly-full", Holds.CHECKUP, when=is_jetson)
def room_on_disk(record: Record) -> Outcome:
    """The system drive has room left."""
    disk = required(record.board)["disk"]
    evidence = f"{disk['free_mib']} of {disk['total_mib']} MiB is free on /"
    if disk["free_mib"] >= _LEAST_FREE_MIB:
        return evidence
    return finding("disk-nearly-full", f"Only {evidence}.")
