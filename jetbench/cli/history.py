"""Show each figure's trend, the run at which each step began, and a fleet's odd one out.

examples:
  jetbench history
  jetbench history export runs.json          (or runs.csv)
  jetbench history import robot-*.json       (importing twice adds nothing)
  jetbench history baseline                  (show what runs are judged against)
  jetbench history baseline --accept         (start anew from the latest run)
  jetbench history baseline --pin RUN RUN    (judge against exactly these)
"""

import argparse
import json
from typing import Any, Dict, List

from jetbench.api import nightly
from jetbench.cli import status
from jetbench.cli.console import show
from jetbench.cli.output import add_output_options, deliver
from jetbench.report.blocks import Block, Text


def add_store_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--store",
        metavar="FILE",
        help="the history (default: $JETBENCH_STORE, else jetbench-history.sqlite here)",
    )


def configure(parser: argparse.ArgumentParser) -> None:
    _add_shared_options(parser, "--board", "--model")
    parser.add_argument(
        "--last",
        type=int,
        default=nightly.USUAL_LAST,
        metavar="N",
        help=f"how many of each board's runs (default: {nightly.USUAL_LAST})",
    )
    add_output_options(parser, fail_on=False)
    actions = parser.add_subparsers(dest="action", metavar="ACTION")

    def action(name: str, summary: str, *filters: str) -> argparse.ArgumentParser:
        # Without defaults, so that an option is also heard before the action's name.
        added = actions.add_parser(name, help=summary, argument_default=argparse.SUPPRESS)
        _add_shared_options(added, *filters)
        added.add_argument("--json", action="store_true", help="print JSON, and nothing else")
        return added

    export = action("export", "write the runs to a file", "--board")
    export.add_argument("file", metavar="FILE", help="CSV if it ends in .csv, else JSON")
    action("import", "add the runs of exports or saved records").add_argument(
        "files", nargs="+", metavar="FILE"
    )
    baseline = action("baseline", "show, accept or pin the baseline", "--board", "--model")
    baseline.add_argument("--details", action="store_true", help="list every figure")
    choice = baseline.add_mutually_exclusive_group()
    choice.add_argument(
        "--accept",
        nargs="?",
        const="latest",
        default=None,
        metavar="RUN",
        help="start the baseline anew from this run (default: the latest)",
    )
    choice.add_argument(
        "--pin", nargs="+", default=(), metavar="RUN", help="judge against exactly these runs"
    )


def _add_shared_options(parser: argparse.ArgumentParser, *filters: str) -> None:
    add_store_option(parser)
    for option in filters:
        parser.add_argument(option, metavar="NAME", help=f"only this {option[2:]}")


def run(arguments: argparse.Namespace) -> int:
    store, only = arguments.store, {"board": arguments.board, "model": arguments.model}
    if arguments.action == "export":
        count = nightly.export_history(arguments.file, store, board=arguments.board)
        return _tell(
            [Text(f"Runs exported to {arguments.file}: {count}.")], {"exported": count}, arguments
        )
    if arguments.action == "import":
        added, known, record = nightly.import_runs(arguments.files, store)
        facts = {"added": added, "already_stored": known, **record.details}
        sentence = f"Runs added: {added}. Already stored: {known}."
        return _tell([Text(sentence), *record.findings], facts, arguments)
    if arguments.action == "baseline":
        record = nightly.baseline(store, accept=arguments.accept, pin=arguments.pin, **only)
    else:
        record = nightly.history_record(
            store, last=arguments.last, silence=arguments.silence, **only
        )
    return deliver(record, arguments)


def _tell(blocks: List[Block], facts: Dict[str, Any], arguments: argparse.Namespace) -> int:
    if arguments.json:
        print(json.dumps(facts), flush=True)
    else:
        show(blocks)
    return status.FINE
