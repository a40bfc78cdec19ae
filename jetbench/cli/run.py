"""Check the machine, time each model of a suite, store the run and judge it against its baseline.
With no config it runs one model, or a small built-in one. Options override the config.
A config runs commands, and loading a model can run code: use only those that you trust.

example: jetbench run nightly.yaml --store history.sqlite
"""

import argparse
import os
from typing import Any, Dict, Optional

from jetbench.api.nightly import plan_run
from jetbench.cli import status
from jetbench.cli.console import say
from jetbench.cli.history import add_store_option
from jetbench.cli.model_options import (
    add_model_options,
    add_pacing_options,
    add_timing_options,
    run_on_model,
)
from jetbench.cli.output import add_output_options
from jetbench.record import Record
from jetbench.suite.reports import prepare_reports, write_reports
from jetbench.suite.runner import run_suite


def configure(parser: argparse.ArgumentParser) -> None:
    add_model_options(parser, nargs="?", metavar="CONFIG", help="a YAML suite; see docs/config.md")
    parser.add_argument("--model", dest="only_model", metavar="PATH", help="run just this model")
    add_store_option(parser)
    parser.add_argument(
        "--reports", metavar="DIR", help="save the record and Markdown here, named by the time"
    )
    add_timing_options(parser)
    add_pacing_options(parser)
    add_output_options(parser)
    parser.set_defaults(cold=None, telemetry=None)  # What is not given leaves the config's.


def run(arguments: argparse.Namespace) -> int:
    done: Dict[str, Any] = {}

    def measured(config: Optional[str], **options: Any) -> Record:
        suite, bench = plan_run(
            config, model=arguments.only_model, store=arguments.store, **options
        )
        done["files"] = [*suite.reports.items(), *_dated_reports(arguments.reports).items()]
        prepare_reports(done["files"])
        done["record"] = record = run_suite(suite, bench)
        return record

    try:
        exit_status = run_on_model(measured, arguments)
    finally:  # A closed pipe must not cost the reports, nor a full disk the printed result.
        written = (
            write_reports(done["record"], done["files"], arguments.fail_on)
            if "record" in done
            else []
        )
    if written:
        say(f"Saved {', '.join(written)}")
    budgets_met = all(budget["met"] for budget in done["record"].details["budgets"])
    return exit_status or (status.FINE if budgets_met else status.FOUND)


def _dated_reports(folder: Optional[str]) -> Dict[str, str]:
    endings = {"json": ".json", "markdown": ".md"} if folder else {}
    return {kind: os.path.join(folder or "", "{started}" + end) for kind, end in endings.items()}
