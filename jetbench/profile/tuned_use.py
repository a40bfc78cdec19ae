"""--use: which folders can stand in for a model, and what became of the program's calls."""

import collections
import os
from typing import Counter, Dict, Sequence

from jetbench.compat import Json
from jetbench.errors import InputError
from jetbench.models.model_file import TUNED_MANIFEST
from jetbench.profile.process import WatchedProcess
from jetbench.profile.spans import Role
from jetbench.record.files import JsonFile
from jetbench.record.types.profile import UsedFolder
from jetbench.runtimes.catalogue import recognise

_MANIFEST = JsonFile("manifest of a tuned folder", "Tune again.")
_MOST_REASONS = 5


def original_of(folder: str) -> Json:
    """What its manifest says of the model that the folder was made from."""
    if not os.path.isfile(os.path.join(folder, TUNED_MANIFEST)):
        raise InputError(f"--use takes a folder that `jetbench tune` wrote, and {folder} is none.")
    recognise(folder)
    original = _MANIFEST.read(os.path.join(folder, TUNED_MANIFEST)).get("original")
    if not (isinstance(original, dict) and {"name", "sha256"} <= set(original)):
        raise InputError(
            f"{folder} does not say which model it was made from, since an earlier jetbench "
            "wrote it. Its load.py still works. For --use, run `jetbench tune` again."
        )
    return original


def use_of(folder: str, original: Json, processes: Sequence[WatchedProcess]) -> UsedFolder:
    events: Dict[str, Counter[str]] = collections.defaultdict(collections.Counter)
    for site, count in (each for process in processes for each in process.counts.items()):
        if site.role is Role.COUNT and site.path == folder:
            events[site.style][site.name] += count
    fell_back = dict(events["fell back"].most_common(_MOST_REASONS))
    others = sum(events["fell back"].values()) - sum(fell_back.values())
    return UsedFolder(
        folder=folder,
        original=str(original["name"]),
        dropped_outputs=original.get("dropped_outputs", []),
        replaced=bool(events["replaced"]),
        served=sum(events["served"].values()),
        fell_back={**fell_back, **({"other reasons": others} if others else {})},
        passed_over=list(events["passed over"])[:_MOST_REASONS],
        original_loaded_for=list(events["loaded"])[:_MOST_REASONS],
    )
