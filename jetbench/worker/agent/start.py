"""Sets the agent up, before the program's first line."""

import functools
import json
import os
import sys
from typing import Any, Callable

from ..hooks.patching import Importer
from . import calls, loads, surroundings
from .outbox import FOLDER, outbox, report_fault
from .spans import count


def start() -> None:
    with open(os.path.join(FOLDER, "request.json"), "rb") as file:
        request = json.load(file)
    outbox()
    importer = Importer(report_fault)
    for folder in request["use"]:  # First, so that the times are of what stands in.
        _stand_in(folder, importer)
    loads.install(importer)
    calls.install(importer, request["saves_inputs"])
    surroundings.install(importer)
    if request["has_duration"]:
        sys.excepthook = functools.partial(_quiet_if_stopped, sys.excepthook)


def _stand_in(folder: str, importer: Importer) -> None:
    from ..drop_in import install
    from ..tuned import tuned_module

    report = functools.partial(count, folder)
    try:
        module = tuned_module(folder)
        install(module.TUNED, module.load, importer, report)
    except Exception as error:
        report("passed over", f"the folder is damaged ({error!r})")


def _quiet_if_stopped(usual: Callable[..., Any], kind: type, *details: Any) -> None:
    """--duration ends the program as Ctrl-C would, and that is no crash."""
    if not (kind is KeyboardInterrupt and os.path.exists(os.path.join(FOLDER, "stopping"))):
        usual(kind, *details)
