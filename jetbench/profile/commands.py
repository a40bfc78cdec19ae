"""What a command is: its interpreter, and what to call it."""

import os
import re
import shutil
from typing import Optional, Sequence

_PYTHON_NAME = re.compile(r"python[\d.]*")


def _is_python(word: str) -> bool:
    return bool(_PYTHON_NAME.fullmatch(os.path.basename(word)))


def python_of(command: Sequence[str]) -> Optional[str]:
    """The interpreter that will run the command, if it is Python or a Python script."""
    words = list(command[:1])
    program = shutil.which(command[0])
    if program and not _is_python(program):
        with open(program, "rb") as file:
            first_line = file.readline(256)
        words = os.fsdecode(first_line[2:]).split() if first_line.startswith(b"#!") else []
    return next(map(shutil.which, filter(_is_python, words)), None)


def mentions_python(command: Sequence[str]) -> bool:
    return any(map(_is_python, command)) or python_of(command) is not None


def script_of(command: Sequence[str]) -> str:
    """As "app.py" for `python3 -u app.py --camera 0`."""
    words = " ".join(command[2:]).split() if list(command[:2]) == ["sh", "-c"] else command
    after_python = [index + 1 for index, word in enumerate(words) if _is_python(word)]
    arguments = words[after_python[0] :] if after_python and "-c" not in words else []
    return os.path.basename(next((w for w in arguments if not w.startswith("-")), command[0]))
