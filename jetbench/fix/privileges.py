"""Under sudo, jetbench is the user who typed it, and root only for the changes that need that."""

import contextlib
import os
import pwd
import sys
from typing import ContextManager, Dict, Iterator, Mapping, Optional, Tuple

from jetbench.fix.invocation import PACKAGE
from jetbench.stack.environment import relevant_variables

Account = Tuple[int, int]  # A user id and a group id.
_ROOT = (0, 0)
_GIVEN_BY_SUDO = dict(os.environ)
# What decides which Python is run, and what it and its pip then see.
_SEARCH_PATHS = ("PATH", "VIRTUAL_ENV", "PYTHONPATH", "PYTHONUSERBASE", "LD_LIBRARY_PATH")


def may_be_root() -> bool:
    return 0 in os.getresuid()


def sudo_user() -> Optional[Account]:
    ids = [_GIVEN_BY_SUDO.get(name, "") for name in ("SUDO_UID", "SUDO_GID")]
    if not (may_be_root() and all(map(str.isdecimal, ids)) and int(ids[0])):
        return None
    return int(ids[0]), int(ids[1])


def as_user() -> ContextManager:
    """Without sudo this changes nothing."""
    user = sudo_user()
    return acting_as(user) if user else contextlib.ExitStack()


def as_root() -> ContextManager:
    return acting_as(_ROOT)


@contextlib.contextmanager
def acting_as(account: Account) -> Iterator[None]:
    """The saved id stays root's, so this process can go back. A program that it starts cannot."""
    earlier, groups = (os.getuid(), os.getgid()), os.getgroups()
    if account[0] == earlier[0]:
        yield
        return
    os.setresuid(0, 0, 0)
    variables, umask = _variables_of(account), os.umask(0o022)
    try:
        if account == sudo_user():
            _hand_back_bytecode(account)
        name = variables.get("USER")
        os.setgroups(os.getgrouplist(name, account[1]) if name else [])
        _become(account)
        with environment(variables):
            yield
    finally:
        os.umask(umask)
        os.setresuid(0, 0, 0)
        os.setgroups(groups)
        _become(earlier)


@contextlib.contextmanager
def root_with_user_packages() -> Iterator[None]:
    """For measuring power, which only root can read on some releases."""
    user = sudo_user()
    if user is None:
        yield
        return
    theirs = _variables_of(user)
    with as_root(), environment(
        {
            "PYTHONUSERBASE": os.path.join(theirs.get("HOME", "/"), ".local"),
            **theirs,
            **_names_of(0),
            "PATH": _GIVEN_BY_SUDO.get("PATH", os.defpath),
            "PYTHONDONTWRITEBYTECODE": "1",
        }
    ):
        yield


@contextlib.contextmanager
def environment(variables: Mapping[str, str]) -> Iterator[None]:
    earlier = dict(os.environ)
    try:
        os.environ.clear()
        os.environ.update(variables)
        yield
    finally:
        os.environ.clear()
        os.environ.update(earlier)


def _become(account: Account) -> None:
    os.setresgid(account[1], account[1], 0)
    os.setresuid(account[0], account[0], 0)


def _variables_of(account: Account) -> Dict[str, str]:
    user = sudo_user()
    typed = _variables_before_sudo() if user and account[0] == user[0] else {}
    return {**_GIVEN_BY_SUDO, **typed, **_names_of(account[0])}


def _names_of(uid: int) -> Dict[str, str]:
    try:
        entry = pwd.getpwuid(uid)
    except KeyError:  # Common in containers.
        return {}
    return {"HOME": entry.pw_dir, "USER": entry.pw_name, "LOGNAME": entry.pw_name}


def _variables_before_sudo() -> Dict[str, str]:
    """sudo drops the variables that shape the user's Python, but its own process has them."""
    pid = os.getppid()
    with contextlib.suppress(OSError):
        while pid > 1:
            name, _, rest = _proc(pid, "stat").partition("(")[2].rpartition(")")
            if name == "sudo":
                pairs = (pair.partition("=") for pair in _proc(pid, "environ").split("\0"))
                theirs = {key: value for key, _, value in pairs}
                kept = [key for key in theirs if key in _SEARCH_PATHS or key.startswith("PIP_")]
                return {**relevant_variables(theirs), **{key: theirs[key] for key in kept}}
            pid = int(rest.split()[1])
    return {}


def _proc(pid: int, name: str) -> str:
    with open(f"/proc/{pid}/{name}", "rb") as file:
        return os.fsdecode(file.read())


def _hand_back_bytecode(user: Account) -> None:
    """Python compiled jetbench as root, inside the user's clone, before any of it could run."""
    sys.dont_write_bytecode = True
    if os.stat(PACKAGE).st_uid != user[0]:
        return
    for folder, _, names in os.walk(PACKAGE):
        if os.path.basename(folder) == "__pycache__":
            for path in [folder, *(os.path.join(folder, name) for name in names)]:
                if os.lstat(path).st_uid == 0:
                    os.lchown(path, *user)
