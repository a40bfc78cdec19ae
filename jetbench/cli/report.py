"""Write records that --save or --json gave as one page, which needs no network and no scripts.
Several records are put side by side.

example: jetbench report nano.json orin.json --html boards.html
"""

import argparse

from jetbench.api.reporting import write_report
from jetbench.cli import status
from jetbench.cli.console import say
from jetbench.cli.output import writable


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("records", nargs="+", metavar="RECORD", help="a record's JSON file")
    parser.add_argument(
        "--html", type=writable, required=True, metavar="FILE", help="the page to write"
    )


def run(arguments: argparse.Namespace) -> int:
    write_report(arguments.records, arguments.html)
    say(f"Saved {arguments.html}.")
    return status.FINE
