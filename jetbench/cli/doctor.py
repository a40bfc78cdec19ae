"""Check the board and the TensorFlow stack. Needs no root, and changes nothing.

example: jetbench doctor --quick --silence clocks-not-pinned
"""

import argparse

from jetbench.api.diagnosis import doctor
from jetbench.cli import status
from jetbench.cli.console import show
from jetbench.cli.machine_options import add_machine_options, add_quick_option, machine_options
from jetbench.cli.output import add_output_options, deliver
from jetbench.record import Holds
from jetbench.report.blocks import Table
from jetbench.rules.engine import rules_for


def configure(parser: argparse.ArgumentParser) -> None:
    add_quick_option(parser)
    parser.add_argument("--list", action="store_true", help="list the checks, and run none")
    parser.add_argument(
        "--only", action="append", default=[], metavar="ID", help="run this check; may be repeated"
    )
    add_machine_options(parser)
    add_output_options(parser)


def run(arguments: argparse.Namespace) -> int:
    if arguments.list:
        show([Table([], sorted((rule.id, rule.summary) for rule in rules_for(Holds.CHECKUP)))])
        return status.FINE
    record = doctor(quick=arguments.quick, only=arguments.only, **machine_options(arguments))
    return deliver(record, arguments)
