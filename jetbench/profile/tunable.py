"""The model of a program that `tune` should get, and how `tune` must be asked for it."""

import os
from typing import List, NamedTuple, Optional, Sequence

from jetbench.errors import InputError
from jetbench.profile.process import WatchedProcess
from jetbench.profile.spans import Role, Site
from jetbench.profile.threads import Threads
from jetbench.record.types.profile import TunableModel
from jetbench.runtimes.catalogue import recognise

_NOT_REPLACED = (
    "tuned folder",
    "PyTorch",
    "TensorRT",
    "OpenCV",
    "MediaPipe",
    "fit",
    "train_on_batch",
)


class Called(NamedTuple):
    process: WatchedProcess
    site: Site


def costliest_tunable(
    processes: Sequence[WatchedProcess], threads: Optional[Threads]
) -> List[Called]:
    """Where the frames call it, in each process. Without frames, the model that is called most."""
    loops = threads.all_loops if threads else []
    seconds = {site: calls.seconds for loop in loops for site, calls in loop.calls.items()}
    candidates = [
        Called(process, site)
        for process in processes
        for site in process.counts
        if site.role is Role.MODEL and site.style not in _NOT_REPLACED
        if site in seconds or not threads
    ]
    ranked = sorted(
        candidates, key=lambda each: -seconds.get(each.site, each.process.counts[each.site])
    )
    return [
        each
        for each in ranked
        if (each.site.name, each.site.path) == (ranked[0].site.name, ranked[0].site.path)
    ]


def tunable_model(called: Called, folder: str) -> Optional[TunableModel]:
    """None where no file holds the model as the program runs it."""
    site = called.site
    try:
        model = recognise(site.path)
    except InputError:
        return None
    options = ["--python", called.process.inbox.process["python"]]
    if site.signature not in ("", "serving_default"):
        options += ["--signature", site.signature]
    if model.format == "graph_def":
        options += [word for name in site.outputs for word in ("--output", name)]
    is_near = site.path.startswith(os.path.join(os.path.abspath(folder), ""))
    return TunableModel(
        path=os.path.relpath(site.path, folder) if is_near else site.path, options=options
    )
