"""Time import, device start-up, load and first call, over fresh processes.
Loading a model can run code in it: measure only models that you trust.

example: jetbench load-time saved_model --cold --runs 5
"""

import argparse

from jetbench.api.measuring import load_time
from jetbench.cli.model_options import add_model_options, add_timing_options, run_on_model
from jetbench.cli.output import add_output_options


def configure(parser: argparse.ArgumentParser) -> None:
    add_model_options(parser)
    add_timing_options(parser)
    add_output_options(parser)


def run(arguments: argparse.Namespace) -> int:
    return run_on_model(load_time, arguments)
