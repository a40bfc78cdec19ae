"""Check the machine, time a model (a small built-in one by default), and save the report.

example: scripts/quickstart saved_model
"""

import argparse
import os
import sys
import time

from jetbench.api.measuring import quickstart
from jetbench.cli import guarded
from jetbench.cli.console import say
from jetbench.cli.model_options import add_model_options, add_timing_options, run_on_model
from jetbench.cli.output import add_output_options
from jetbench.errors import InputError

_REPORTS = "jetbench-report"


def _run() -> int:
    parser = argparse.ArgumentParser(
        prog="scripts/quickstart",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add_model_options(parser, model_is_optional=True)
    add_timing_options(parser)
    add_output_options(parser)
    arguments = parser.parse_args()
    try:
        os.makedirs(_REPORTS, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make {_REPORTS}/ here: {error.strerror}.") from error
    stem = os.path.join(_REPORTS, time.strftime("%Y-%m-%d-%H%M%S"))
    arguments.save = arguments.save or f"{stem}.json"
    arguments.markdown = arguments.markdown or f"{stem}.md"
    status = run_on_model(quickstart, arguments)
    say(f"Saved {arguments.save} and {arguments.markdown}")
    return status


if __name__ == "__main__":
    sys.exit(guarded(_run))
