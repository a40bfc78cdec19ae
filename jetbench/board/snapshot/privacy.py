"""Takes the names of people and machines out of what a snapshot saves."""

import os
import posixpath
import pwd
import re
from typing import Any, Dict

from jetbench.board.root import Root

# Boards come with names such as nvidia@jetson-nano. These point to nobody, and replacing them
# would spoil facts such as /usr/lib/aarch64-linux-gnu/nvidia. In a home path they still go.
_STOCK_NAME = re.compile(
    r"(?:root|user|host|home|local|domain|nvidia|jetson|jetpack|tegra|l4t|nano|tx[12]|nx"
    r"|xavier|agx|orin|thor|super|ubuntu|linux|desktop|python|tensorflow|keras|numpy|tf|cuda"
    r"|[cg]pu|cpp|upb|dev|lib|bin|usr|opt|docker|aarch|arm|x86|[-_.\d])+"
)
_PATTERNS = (
    (re.compile(r"(?<=://)[^/\s'\"]+"), "host"),  # With any user and password before it.
    (re.compile(r"(/(?:home|Users|media))/[^/\s:'\",;)]+"), r"\1/user"),
    (re.compile(r"\b(GPU|MIG)-[0-9a-f]{8}[-0-9a-f]*"), r"\1-00000000"),
)
_FIRST_HUMAN_UID = 1000
_NOBODY_UID = 65534


class Anonymiser:
    def __init__(self, root: Root) -> None:
        self._home = os.path.expanduser("~").rstrip("/")
        self._stand_ins = _private_names(root)
        longest_first = sorted(self._stand_ins, key=len, reverse=True)
        either = "|".join(map(re.escape, longest_first)) or "(?!)"
        self._names = re.compile(f"(?<![A-Za-z0-9])(?:{either})(?![A-Za-z0-9])")

    def text(self, text: str) -> str:
        if self._home.count("/") > 1:
            text = re.sub(re.escape(self._home) + r"(?![\w.-])", "/home/user", text)
        for pattern, stand_in in _PATTERNS:
            text = pattern.sub(stand_in, text)
        return self._names.sub(lambda name: self._stand_ins[name.group()], text)

    def values(self, value: Any) -> Any:
        """A JSON value with every text cleaned, and those keys that are paths."""
        if isinstance(value, dict):
            return {
                self.text(key) if "/" in key else key: self.values(item)
                for key, item in value.items()
            }
        if isinstance(value, (list, tuple)):
            return [self.values(item) for item in value]
        return self.text(value) if isinstance(value, str) else value


def _private_names(root: Root) -> Dict[str, str]:
    """What stands in for each name of this machine and of the board, which may be another."""
    users = [os.environ.get(variable) for variable in ("USER", "LOGNAME", "SUDO_USER")]
    users += [posixpath.basename(home) for home in root.glob("/home/*")]
    users += [
        account.pw_name
        for account in pwd.getpwall()
        if account.pw_uid == os.getuid() or _FIRST_HUMAN_UID <= account.pw_uid < _NOBODY_UID
    ]
    hosts = [os.uname().nodename, root.read("/etc/hostname")]
    hosts += [host.partition(".")[0] for host in hosts if host]
    serials = [root.read("/proc/device-tree/serial-number"), root.read("/etc/machine-id")]
    groups = (("serial", serials), ("host", hosts), ("user", users))
    return {name: kind for kind, names in groups for name in names if name and _is_private(name)}


def _is_private(name: str) -> bool:
    is_serial_number = name.isdigit() and len(name) >= 8
    return is_serial_number or (len(name) > 1 and not _STOCK_NAME.fullmatch(name.lower()))
