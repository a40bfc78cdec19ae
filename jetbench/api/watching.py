"""Watching the user's own program."""

import functools
import os
from typing import Collection, Optional, Sequence, Union

from jetbench.api.arguments import measurable_root, path_text, require_findings
from jetbench.api.overwriting import require_no_overwriting
from jetbench.board import read_board
from jetbench.errors import InputError
from jetbench.launch.passthrough import run_through
from jetbench.libraries import require_libraries
from jetbench.logs import LogReader
from jetbench.profile.commands import python_of
from jetbench.profile.watching import Watched, WatchOptions, watch_once
from jetbench.record import Metric, Record, Result
from jetbench.record.files import Path
from jetbench.record.types.result import ResultDetails
from jetbench.rules.bottleneck import add_bottleneck
from jetbench.rules.engine import judge
from jetbench.stack import find_python, read_stack
from jetbench.telemetry import Monitor


def watch(
    command: Sequence[str],
    *,
    python: Optional[Path] = None,
    root: Optional[Path] = None,
    telemetry: str = "auto",
    silence: Collection[str] = (),
    stdout_fd: int = 1,
    profile: bool = True,
    duration_s: Optional[float] = None,
    use: Union[Path, Sequence[Path]] = (),
    save_inputs: Optional[Path] = None,
    stacks: Optional[Path] = None,
) -> Record:
    """Run a program unchanged, and find out where its frames go. For the main thread."""
    require_findings(silence)
    if not command:
        raise InputError("Give the command to watch, as in: jetbench watch -- python3 app.py")
    folders = [os.fspath(each) for each in ([use] if isinstance(use, (str, os.PathLike)) else use)]
    require_no_overwriting(words=command, use=folders, save_inputs=save_inputs, stacks=stacks)
    options = WatchOptions(profile, duration_s, folders, path_text(save_inputs), path_text(stacks))
    options = options.checked()
    require_libraries("--duration", ["psutil"] * bool(duration_s), "use Ctrl-C")
    require_libraries("--save-inputs", ["numpy"] * bool(save_inputs), "install numpy")
    board_root = measurable_root(root)
    record = Record("watch", board=read_board(board_root))
    interpreter = find_python(path_text(python)) if python else python_of(command)
    if interpreter:
        record.stack = read_stack(interpreter, board_root, quick=True)
    else:
        reason = "the command is not Python; name its interpreter with --python"
        record.stack = {"unknown": dict.fromkeys(("environment", "protobuf", "tensorflow"), reason)}
    reader = LogReader()
    with Monitor(board_root, telemetry, interpreter) as monitor:
        run = functools.partial(run_through, command, stdout_fd, reader.feed)
        watched = watch_once(command, options, run)
    record.results = [_result(os.path.basename(command[0]), watched, monitor)]
    details = record.details
    details.update({"exit_status": watched.ending.status, "log": reader.facts()})
    details["telemetry"] = monitor.describe()
    if watched.ending.write_error:
        details["write_error"] = watched.ending.write_error
    if watched.program:
        details["program"] = watched.program
    if watched.profile:
        details["profile"] = watched.profile
    return add_bottleneck(judge(record, silence=silence))


def _result(name: str, watched: Watched, monitor: Monitor) -> Result:
    whole_run = watched.start, watched.end
    details: ResultDetails = {
        "timeline": monitor.timeline(*whole_run),
        "events": [monitor.events(*whole_run)],
    }
    if watched.frames:
        phases = {"start_up": (watched.start, watched.frames[0]), "frames": watched.frames}
        details["phases"] = {name: monitor.summary(*times) for name, times in phases.items()}
        details["phase_times"] = {
            name: [round(moment - watched.start, 3) for moment in times]
            for name, times in phases.items()
        }
    figures = {**watched.figures, **monitor.summary(*whole_run)}
    metrics = {name: Metric(value) for name, value in figures.items()}
    return Result(name, "program", metrics=metrics, details=details)
