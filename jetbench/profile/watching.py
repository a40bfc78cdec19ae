"""One run of the user's own program, and all that was learnt from it."""

import contextlib
import math
import os
import shutil
import tempfile
import time
from typing import Callable, List, Mapping, NamedTuple, Optional, Sequence, Tuple

from jetbench.errors import InputError
from jetbench.launch.stopping import Ending
from jetbench.measure.settings import Settings
from jetbench.profile import injection
from jetbench.profile.commands import mentions_python, python_of
from jetbench.profile.sampler import Sampler
from jetbench.profile.saved_inputs import save_inputs
from jetbench.profile.sources import without_passwords
from jetbench.profile.speedscope import speedscope_file
from jetbench.profile.summary import frame_figures, profile_of, start_up_figures
from jetbench.profile.threads import Threads, threads_of
from jetbench.profile.tunable import Called, costliest_tunable, tunable_model
from jetbench.profile.tuned_use import original_of, use_of
from jetbench.record.files import write_json
from jetbench.record.types.profile import Profile, Program, SavedInputs
from jetbench.record.types.result import Figures

# Gets the environment, and a function that says when to stop the program.
Run = Callable[[Mapping[str, str], Callable[[], bool]], Ending]

_LONGEST_START_UP_S = Settings().timeout_s
_NO_PYTHON = (
    "no Python 3.6 or later was heard from. Python's -E, -I and -S keep jetbench out, and so do "
    "sudo, `env -i`, `docker run` and a script that sets both PYTHONPATH and PATH anew. Put "
    "`jetbench watch --` right before the Python command"
)
_NO_ARRAYS = "no Keras, TensorFlow, TFLite or ONNX Runtime model was called with arrays"
_NO_FRAMES = "no model, camera or display that jetbench knows was called three times from one place"


class WatchOptions(NamedTuple):
    profile: bool = True
    duration_s: Optional[float] = None
    use: Sequence[str] = ()
    save_inputs: Optional[str] = None
    stacks: Optional[str] = None
    folder: str = os.curdir  # Where the command runs.

    def checked(self) -> "WatchOptions":
        Settings(duration_s=self.duration_s).checked()
        if not self.profile and (self.use or self.save_inputs or self.stacks):
            raise InputError("--use, --save-inputs and --stacks cannot go with --no-profile.")
        for folder in self.use:
            original_of(folder)
        return self._replace(use=list(dict.fromkeys(map(os.path.abspath, self.use))))


class Watched(NamedTuple):
    ending: Ending
    start: float
    end: float
    frames: Optional[Tuple[float, float]]  # When they began and ended.
    figures: Figures
    program: Program
    profile: Optional[Profile]


def watch_once(command: Sequence[str], options: WatchOptions, run: Run) -> Watched:
    originals = {folder: original_of(folder) for folder in options.use}
    with contextlib.ExitStack() as leaving:
        scratch = tempfile.mkdtemp(prefix="jetbench-")
        leaving.callback(shutil.rmtree, scratch, ignore_errors=True)  # A child may still write.
        sampler, environment = Sampler(scratch), dict(os.environ)
        if options.profile:
            has_duration = options.duration_s is not None
            injection.write_request(scratch, options.use, bool(options.save_inputs), has_duration)
            environment = injection.agent_environment(
                scratch, environment, bool(python_of(command))
            )
        with sampler if options.profile else contextlib.ExitStack():
            start = time.monotonic()
            ending = run(environment, _deadline(sampler, scratch, options.duration_s, start))
            end = time.monotonic()
        watched = Watched(ending, start, end, None, {"wall_s": end - start}, Program(), None)
        if ending.was_stopped and options.duration_s:
            watched.program["stopped_after_s"] = options.duration_s
        asked_for_more = options.use or options.save_inputs or options.stacks
        if options.profile and (sampler.processes or asked_for_more or mentions_python(command)):
            watched = _with_profile(watched, command, options, sampler)
        if options.use:
            watched.program["used"] = [
                use_of(*each, sampler.processes) for each in originals.items()
            ]
    return watched


def _deadline(
    sampler: Sampler, scratch: str, duration_s: Optional[float], start: float
) -> Callable[[], bool]:
    """The time counts from a model's first result, since a start-up can take minutes."""

    def has_passed() -> bool:
        counted_from = sampler.first_result or start + min(sampler.starting_s, _LONGEST_START_UP_S)
        if time.monotonic() - counted_from < (duration_s or math.inf):
            return False
        injection.announce_stop(scratch)
        return True

    return has_passed


def _with_profile(
    watched: Watched, command: Sequence[str], options: WatchOptions, sampler: Sampler
) -> Watched:
    program, processes = watched.program, sampler.processes
    program["command"] = list(map(without_passwords, command))
    for fault in filter(None, [sampler.fault, *(each.inbox.fault for each in processes)]):
        program["fault"] = fault
    threads = threads_of(processes, os.path.abspath(options.folder))
    sites = costliest_tunable(processes, threads)
    tunable = tunable_model(sites[0], options.folder) if sites else None
    if tunable:
        program["tunable"] = tunable
    try:
        if options.save_inputs:
            _save_inputs(program, sites, options.save_inputs, threads, bool(options.use))
        if options.stacks and threads:
            write_json(options.stacks, speedscope_file(threads, " ".join(program["command"])))
    except OSError as error:  # The report is still worth having.
        program["save_error"] = str(error)
    if threads is None:
        program["no_profile"] = _NO_FRAMES if processes else _NO_PYTHON
        return watched
    profile = profile_of(threads, sampler.memory, watched.start)
    figures = {**frame_figures(threads, profile), **start_up_figures(threads, watched.start)}
    return watched._replace(
        frames=(threads.start, threads.end), figures={**figures, **watched.figures}, profile=profile
    )


def _save_inputs(
    program: Program, sites: List[Called], path: str, threads: Optional[Threads], has_use: bool
) -> None:
    samples = save_inputs([site for _, site in sites], path, program["command"])
    if not samples:
        but = ", apart from any that --use replaced, which keep none" * has_use
        program["no_saved_inputs"] = _NO_ARRAYS + but
        return
    calls = sum(process.counts[site] for process, site in sites)
    name, python = sites[0].site.name, sites[0].process.inbox.process["python"]
    saved = SavedInputs(file=path, model=name, samples=samples, calls=calls, python=python)
    if threads:
        saving_s = sum(each.saving_s for loop in threads.loops for each in loop.calls.values())
        saved["ms_per_frame"] = round(1000 * saving_s / threads.frames, 4)
    program["saved_inputs"] = saved
