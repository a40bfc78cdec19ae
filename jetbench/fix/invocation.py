"""How to run this very jetbench as root."""

import os
import shlex
import sys

PACKAGE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))


def sudo_fix(*arguments: str) -> str:
    """`sudo jetbench` finds neither a clone, nor a virtual environment, nor a user's install."""
    home = os.path.dirname(PACKAGE)
    is_found = home.startswith(sys.prefix + "/") or os.path.realpath(".") == os.path.realpath(home)
    words = ["sudo"] if is_found else ["sudo", "env", f"PYTHONPATH={home}"]
    return " ".join(map(shlex.quote, [*words, sys.executable, "-m", "jetbench", "fix", *arguments]))
