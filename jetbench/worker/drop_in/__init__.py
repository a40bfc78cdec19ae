"""Puts a tuned folder in the place of the model that it was made from, in a running program.

`watch --use` and the folder's own `drop_in()` both run this.
"""

import sys
from typing import Any, Callable, Dict, Set

from ..hooks.patching import Importer
from . import interpreters, keras_model, saved_model, session
from .replacement import Replacement, Report

_BY_FORMAT = {
    "saved_model": (keras_model.install, saved_model.install, session.install_for_saved_model),
    "graph_def": (session.install_for_frozen_graph,),
    "tflite": (interpreters.install_for_tflite,),
    "onnx": (interpreters.install_for_onnx,),
}


def install(
    manifest: Dict[str, Any], load: Callable[[], Any], importer: Importer, report: Report
) -> None:
    replacement = Replacement(manifest, load, report)
    for each in _BY_FORMAT.get(manifest["original"]["format"], (keras_model.install,)):
        each(importer, replacement)


def install_alone(manifest: Dict[str, Any], load: Callable[[], Any]) -> None:
    """With no report to count them, it says once on stderr why the original had to serve."""
    said: Set[str] = set()

    def report(event: str, reason: str) -> None:
        if event in ("fell back", "passed over") and event not in said:
            said.add(event)
            name = manifest["original"]["name"]
            print(f"The tuned form of {name} is not in use here: {reason}.", file=sys.stderr)

    install(manifest, load, Importer(lambda error: report("passed over", repr(error))), report)
