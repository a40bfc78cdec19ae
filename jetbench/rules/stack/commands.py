"""The commands that the stack's rules advise."""

import shlex
from typing import List, Optional

from jetbench.record import Record
from jetbench.record.types.stack import PackageName
from jetbench.stack.versions import numbers


def code(*commands: str) -> str:
    return "\n".join("    " + command for command in commands)


def python_command(record: Record, changing: Optional[PackageName] = None) -> str:
    """The interpreter under test, under sudo if the package to be changed is not the user's."""
    python = shlex.quote(record.stack["python"]["executable"])
    is_theirs = (
        changing and changing in record.stack and record.stack[changing].get("writable") is False
    )
    return f"sudo -H {python}" if is_theirs else python


def pip_setup(record: Record) -> List[str]:
    """Commands that give this interpreter a pip which takes native aarch64 wheels."""
    python = python_command(record)
    upgrade = pip_upgrade(python_command(record, "pip"), record.stack["python"]["version"])
    if "pip" not in record.stack:
        from_apt = record.stack["python"]["executable"].startswith("/usr/bin/")
        return [
            "sudo apt-get install python3-pip" if from_apt else f"{python} -m ensurepip",
            upgrade,
        ]
    return [upgrade] if has_old_pip(record) else []


def pip_upgrade(python: str, python_version: str) -> str:
    """Python 3.6 gets its last pip by name: through a mirror, an old pip can overshoot it."""
    wanted = "pip==21.3.1" if numbers(python_version) < (3, 7) else "--upgrade pip"
    return f"{python} -m pip install {wanted}"


def has_old_pip(record: Record) -> bool:
    """Before 19.3, pip does not know the manylinux2014 tag and silently takes a pure wheel."""
    return () < numbers(record.stack.get("pip", {}).get("version")) < (19, 3)


def pip_install(record: Record, package: PackageName, specifier: str, *options: str) -> str:
    words = " ".join([*options, shlex.quote(package + specifier)])
    return code(*pip_setup(record), f"{python_command(record, package)} -m pip install {words}")
