"""Run your own program unchanged, and say where each frame goes: by stage, by line and by model.
It also samples the board and reads the log. Input, output, signals and the exit status pass
through; the report goes to stderr.

example: jetbench watch -- python3 app.py --camera 0
example: jetbench watch --duration 20 --save-inputs inputs.npz -- python3 app.py
example: jetbench watch --use tuned -- python3 app.py
"""

import argparse
import sys

from jetbench.api.watching import watch
from jetbench.cli.machine_options import add_machine_options, machine_options
from jetbench.cli.model_options import add_telemetry_option
from jetbench.cli.output import add_output_options, deliver, writable
from jetbench.errors import InputError
from jetbench.launch.stopping import Ending


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("words", nargs=argparse.REMAINDER, metavar="-- COMMAND...")
    parser.add_argument(
        "--duration",
        type=float,
        metavar="S",
        help="end the program, as Ctrl-C would, after this many seconds; start-up does not count",
    )
    parser.add_argument(
        "--use",
        action="append",
        default=[],
        metavar="DIR",
        help="run a tuned folder in place of the model that it was made from; may be repeated",
    )
    parser.add_argument(
        "--save-inputs",
        type=writable,
        metavar="FILE",
        help="keep a spread of the model's real inputs as an .npz file, for `tune --input`",
    )
    parser.add_argument(
        "--stacks", type=writable, metavar="FILE", help="save the stacks for speedscope.app"
    )
    parser.add_argument(
        "--no-profile",
        action="store_true",
        help="load nothing into the program; only sample the board and read the log",
    )
    add_telemetry_option(parser)
    add_machine_options(parser)
    add_output_options(parser, fail_on=False)


def run(arguments: argparse.Namespace) -> int:
    words = arguments.words
    record = watch(
        words[1:] if words[:1] == ["--"] else words,
        telemetry=arguments.telemetry,
        stdout_fd=2 if arguments.json else 1,
        profile=not arguments.no_profile,
        duration_s=arguments.duration,
        use=arguments.use,
        save_inputs=arguments.save_inputs,
        stacks=arguments.stacks,
        **machine_options(arguments),
    )
    deliver(record, arguments, sys.stderr)
    details, program = record.details, record.details.get("program", {})
    if "write_error" in details:
        raise InputError(f"Cannot write the command's output: {details['write_error']}.")
    if "save_error" in program:
        raise InputError(f"A file could not be saved: {program['save_error']}.")
    return Ending(details["exit_status"], "stopped_after_s" in program).own_status
