"""The functions that run one model, or one program."""

import os
from typing import Any, Collection, Optional, Sequence

from jetbench.api.arguments import Path, measurable_root, path_text, require_findings
from jetbench.api.context import context_of
from jetbench.board import read_board
from jetbench.errors import InputError
from jetbench.measure.context import Context
from jetbench.measure.inspection import inspect_model
from jetbench.measure.timing import time_model
from jetbench.measure.watching import python_of, watch_program
from jetbench.models import recognise
from jetbench.record import Record
from jetbench.rules.bottleneck import add_bottleneck
from jetbench.rules.engine import judge
from jetbench.stack import find_python, read_stack


def load_time(model: Path, **options: Any) -> Record:
    """Time import, device start-up, load and first call over fresh processes."""
    return _measured("load-time", model, context_of(**options))


def infer(model: Path, **options: Any) -> Record:
    """Time start-up and then inference over fresh processes, and name what limits it."""
    return add_bottleneck(_measured("infer", model, context_of(**options)))


def inspect(model: Path, **options: Any) -> Record:
    """List a model's signatures, and predict which ops will not run well on a GPU."""
    context = context_of(**options)
    model_file = recognise(os.fspath(model))
    record = context.new_record("inspect", model_file)
    inspect_model(record, model_file, context)
    return judge(record, silence=context.silence)


def watch(
    command: Sequence[str],
    *,
    python: Optional[Path] = None,
    root: Optional[Path] = None,
    telemetry: str = "auto",
    silence: Collection[str] = (),
    stdout_fd: int = 1,
) -> Record:
    """Run a program unchanged, sampling the board and reading its log. For the main thread."""
    require_findings(silence)
    if not command:
        raise InputError("Give the command to watch, as in: jetbench watch -- python3 app.py")
    board_root = measurable_root(root)
    record = Record("watch", board=read_board(board_root))
    interpreter = find_python(path_text(python)) if python else python_of(command)
    if interpreter:
        record.stack = read_stack(interpreter, board_root, quick=True)
    else:
        reason = "the command is not Python; name its interpreter with --python"
        record.stack = {"unknown": dict.fromkeys(("environment", "protobuf", "tensorflow"), reason)}
    watch_program(
        record,
        command,
        root=board_root,
        telemetry=telemetry,
        python=interpreter,
        stdout_fd=stdout_fd,
    )
    return add_bottleneck(judge(record, silence=silence))


def _measured(command: str, path: Path, context: Context) -> Record:
    model = recognise(os.fspath(path))
    record = context.new_record(command, model)

    def provisional() -> None:
        context.observer.provisional(judge(record, silence=context.silence))

    with context.bench() as bench:
        time_model(bench, record, model, context.settings, command != "load-time", provisional)
    return judge(record, silence=context.silence)
