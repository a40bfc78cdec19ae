"""The command line. A command is a module with `configure(parser)` and `run(arguments)`."""

import argparse
import contextlib
import importlib
import signal
import sys
from typing import Any, Optional, Sequence

from jetbench.api.overwriting import require_no_overwriting
from jetbench.cli import status
from jetbench.cli.console import say
from jetbench.cli.streams import Stream, watched_streams
from jetbench.errors import InputError
from jetbench.fix.journal import pending_notice
from jetbench.libraries import require_libraries
from jetbench.version import __version__

COMMANDS = {
    "doctor": "check the board and the TensorFlow stack",
    "load-time": "time start-up: import, load and first call",
    "infer": "time inference, and name what holds it back",
    "inspect": "list a model's signatures, and predict what leaves the GPU",
    "watch": "say where each frame of your own program goes, and speed it up",
    "explain": "name the causes in a log, or describe a cause",
    "tune": "find the fastest form of a model that gives the same answers",
    "prepare": "convert a model on a desktop, for tune to finish on the board",
    "fix": "apply the doctor's cures, or undo them",
    "compare": "say whether B is slower than A",
    "run": "run a suite, store it, and judge it against its baseline",
    "history": "show trends, pin baselines, export and import runs",
    "report": "write saved records as one HTML page",
    "snapshot": "save all that the doctor reads, for a bug report",
}
# pandas is first used once the trials have ended, too late to learn that it is missing.
_MEASURING = ("psutil", "tqdm")
_LIBRARIES = {
    **dict.fromkeys(("load-time", "infer", "inspect", "tune", "prepare", "compare"), _MEASURING),
    "run": (*_MEASURING, "pandas", "yaml"),
    "history": ("pandas",),
}


def main(argv: Optional[Sequence[str]] = None) -> int:
    """Bad input, Ctrl-C and output that cannot be written all end without a traceback."""
    for ending in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(ending) is signal.SIG_DFL:  # Under nohup it stays ignored.
            signal.signal(ending, signal.default_int_handler)
    exit_status = status.PIPE_CLOSED
    with watched_streams() as streams, contextlib.suppress(BrokenPipeError):
        own_status = _guarded(sys.argv[1:] if argv is None else argv)
        sys.stdout.flush()
        exit_status = _after_failed_writes(streams) or own_status
    return exit_status


def _guarded(words: Sequence[str]) -> int:
    try:
        return _run(parse(words), words)
    except SystemExit as ending:  # From argparse, whose --help is output too.
        return int(ending.code or status.FINE)
    except InputError as error:
        say(f"jetbench: {error}")
        return status.BAD_INPUT
    except KeyboardInterrupt:
        say("jetbench: interrupted")
        return status.INTERRUPTED


def _after_failed_writes(streams: Sequence[Stream]) -> Optional[int]:
    failures = {stream.name: stream.failure for stream in streams if stream.failure}
    for name, failure in failures.items():
        if not isinstance(failure, BrokenPipeError):
            say(f"jetbench: Cannot write to {name}: {failure.strerror}.")
            return status.BAD_INPUT
    return status.PIPE_CLOSED if failures else None


def _run(arguments: argparse.Namespace, words: Sequence[str]) -> int:
    require_no_overwriting(**vars(arguments))
    arguments.invocation = list(words)
    notice = pending_notice()
    if notice and arguments.command != "fix":
        say(f"jetbench: {notice}")
    needed = (
        _MEASURING if getattr(arguments, "measure", None) else _LIBRARIES.get(arguments.command, ())
    )
    require_libraries(f"`{arguments.command}`", needed, "use scripts/quickstart")
    return int(_module(arguments.command).run(arguments))


def parse(words: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="jetbench",
        description="Find out why TensorFlow is slow on a Jetson.",
        epilog="example: jetbench doctor",
    )
    parser.add_argument("--version", action="version", version=f"jetbench {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command_parser = commands.add_parser(
            name, help=summary, formatter_class=argparse.RawDescriptionHelpFormatter
        )
        if name in words[:1]:  # Loading only this one keeps `doctor --quick` quick.
            command_parser.description = _module(name).__doc__
            _module(name).configure(command_parser)
    arguments = parser.parse_args(words)
    if not arguments.command:
        parser.exit(status.BAD_INPUT, parser.format_help())
    return arguments


def _module(command: str) -> Any:
    return importlib.import_module(f"jetbench.cli.{command.replace('-', '_')}")
