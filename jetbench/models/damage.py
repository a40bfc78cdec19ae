"""Files that stand where a model should, and are not one."""

import os

from jetbench.errors import InputError

HEAD_BYTES = 512


def head_of(path: str) -> bytes:
    """The start of a file that at least might be a model's."""
    if not os.path.isfile(path):
        raise InputError(f"{path} is not a regular file.")
    with open(path, "rb") as file:
        head = file.read(HEAD_BYTES)
    if not head:
        raise InputError(f"{path} is empty. Copy or download it again.")
    if head.startswith(b"version https://git-lfs."):
        raise InputError(
            f"{path} is a Git LFS pointer, not the file itself. "
            "Run `git lfs install && git lfs pull` in its repository."
        )
    if head.lstrip().lower().startswith((b"<!doctype html", b"<html")):
        raise InputError(f"{path} is a web page. Download the file itself, by its raw link.")
    return head


def truncated(path: str) -> InputError:
    return InputError(
        f"{path} is truncated or damaged: it has {os.path.getsize(path)} bytes, "
        "and ends before its content does. Copy or download it again."
    )
