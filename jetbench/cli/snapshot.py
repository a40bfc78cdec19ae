"""Save all that the doctor reads, without serial numbers, host names or user names.
`jetbench doctor --root FILE` then gives the same findings on any machine.

example: jetbench snapshot my-board.json
"""

import argparse

from jetbench.api.diagnosis import snapshot
from jetbench.cli import status
from jetbench.cli.console import say
from jetbench.cli.machine_options import add_machine_options, add_quick_option
from jetbench.cli.output import writable


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=writable, metavar="FILE")
    add_quick_option(parser)
    add_machine_options(parser)


def run(arguments: argparse.Namespace) -> int:
    snapshot(arguments.file, python=arguments.python, root=arguments.root, quick=arguments.quick)
    say(f"Saved {arguments.file}. It is plain JSON: read it before you send it.")
    return status.FINE
