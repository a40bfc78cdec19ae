"""Saving without ever leaving half a file."""

import contextlib
import os


def write_whole(path: str, text: str) -> None:
    """A full disk or a kill leaves the file that was there before."""
    content = text.encode(errors="backslashreplace")
    if os.path.exists(path) and not os.path.isfile(path):  # Such as /dev/stdout.
        with open(path, "wb") as device:
            device.write(content)
        return
    target = os.path.realpath(path)
    draft = f"{target}.{os.getpid()}.tmp"
    try:
        with open(draft, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, target)
    finally:
        with contextlib.suppress(FileNotFoundError):
            os.remove(draft)
