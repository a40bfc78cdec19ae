"""List a model's signatures, and predict which ops will leave the GPU. Needs no GPU.
Loading a Keras model can run code in it: inspect only models that you trust.

example: jetbench inspect saved_model
"""

import argparse

from jetbench.api.measuring import inspect
from jetbench.cli.model_options import add_model_options, run_on_model
from jetbench.cli.output import add_output_options


def configure(parser: argparse.ArgumentParser) -> None:
    add_model_options(parser)
    add_output_options(parser)


def run(arguments: argparse.Namespace) -> int:
    return run_on_model(inspect, arguments)
