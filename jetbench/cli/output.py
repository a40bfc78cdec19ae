"""Where a record goes: the options that say so, and their effect."""

import argparse
import os
import sys
from typing import Optional, TextIO

from jetbench.cli.console import show
from jetbench.cli.status import status_of
from jetbench.errors import InputError
from jetbench.record import Record
from jetbench.report.document import document
from jetbench.report.html import require_page_libraries
from jetbench.report.saving import save_as
from jetbench.report.screen import screen


def add_output_options(parser: argparse.ArgumentParser, fail_on: bool = True) -> None:
    group = parser.add_argument_group("output")
    group.add_argument("--details", action="store_true", help="print all, not one screen")
    group.add_argument("--json", action="store_true", help="print the record, and nothing else")
    group.add_argument("--save", type=writable, metavar="FILE", help="save the record as JSON")
    group.add_argument(
        "--markdown", type=writable, metavar="FILE", help="save the report as Markdown"
    )
    group.add_argument("--html", type=_page, metavar="FILE", help="save the report as a page")
    group.add_argument(
        "--silence",
        action="append",
        default=[],
        metavar="ID",
        help="leave out the finding with this id; may be repeated",
    )
    if fail_on:
        group.add_argument(
            "--fail-on",
            choices=("error", "warning", "never"),
            default="error",
            help="which findings give exit status 1 (default: error)",
        )


def writable(path: str) -> str:
    """Refuses a bad destination before minutes are spent on measuring."""
    folder = os.path.dirname(os.path.abspath(path))
    if os.path.isdir(path):
        raise argparse.ArgumentTypeError(f"{path!r} is a folder; name a file")
    if not os.path.isdir(folder):
        raise argparse.ArgumentTypeError(f"the folder {folder!r} does not exist")
    if not os.access(path if os.path.exists(path) else folder, os.W_OK):
        raise argparse.ArgumentTypeError(f"{path!r} cannot be written")
    return path


def _page(path: str) -> str:
    try:
        require_page_libraries()
    except InputError as error:
        raise argparse.ArgumentTypeError(str(error)) from None
    return writable(path)


def deliver(record: Record, arguments: argparse.Namespace, stream: Optional[TextIO] = None) -> int:
    """Save and print the record, each even if the other fails, and give the exit status."""
    try:
        files = {"json": arguments.save, "markdown": arguments.markdown, "html": arguments.html}
        for kind in filter(files.get, files):
            save_as(kind, record, files[kind])
    except OSError as error:
        raise InputError(f"The report could not be saved: {error}.") from error
    finally:
        if arguments.json:
            print(record.to_json(), end="", file=sys.stdout, flush=True)
        else:
            show(document(record) if arguments.details else screen(record), stream)
    return status_of(record, getattr(arguments, "fail_on", "never"))
