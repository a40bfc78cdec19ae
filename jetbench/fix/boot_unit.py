"""A systemd unit that pins the clocks after each boot."""

import contextlib
import os

from jetbench.compat import Json
from jetbench.fix.tools import ChangeFailed, find_tool
from jetbench.record.files import write_whole

UNIT = "/etc/systemd/system/jetbench-clocks.service"
LINK = "/etc/systemd/system/multi-user.target.wants/jetbench-clocks.service"
_DELAY_S = 60  # The GPU's clock files appear only once it has started.


def unit_text(jetson_clocks: str) -> str:
    return (
        "[Unit]\nDescription=Pin the clocks (jetbench fix --undo removes this)\n"
        "After=nvpmodel.service\n"
        f'[Service]\nExecStart=/bin/sh -c "sleep {_DELAY_S} && exec {jetson_clocks}"\n'
        "[Install]\nWantedBy=multi-user.target\n"
    )


def capture() -> Json:
    if not os.path.isdir(os.path.dirname(LINK)):
        raise ChangeFailed("This system does not start with systemd.")
    if os.path.lexists(UNIT) or os.path.lexists(LINK):
        raise ChangeFailed(f"{UNIT} is there already.")
    return {}


def install() -> None:
    """The link is all that `systemctl enable` would make."""
    write_whole(UNIT, unit_text(find_tool("jetson_clocks")))
    os.symlink(UNIT, LINK)


def restore(before: Json) -> None:
    for path in (LINK, UNIT):
        with contextlib.suppress(FileNotFoundError):
            os.remove(path)
