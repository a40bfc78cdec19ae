"""Time inference over fresh processes while sampling the board, and name what limits it.
Loading a model can run code in it: measure only models that you trust.

example: jetbench infer detector.h5 --input frames/ --fps 30 --duration 600
"""

import argparse

from jetbench.api.measuring import infer
from jetbench.cli import model_options
from jetbench.cli.output import add_output_options


def configure(parser: argparse.ArgumentParser) -> None:
    model_options.add_model_options(parser)
    model_options.add_timing_options(parser)
    group = parser.add_argument_group("calls")
    model_options.add_pacing_options(group)
    group.add_argument(
        "--threads", type=int, metavar="N", help="of the runtime (default: its own choice)"
    )
    group.add_argument(
        "--no-trace", dest="trace", action="store_false", help="skip the traced run of the ops"
    )
    group.add_argument(
        "--no-call-styles",
        dest="call_styles",
        action="store_false",
        help="skip predict(), predict_on_batch() and the eager call of a Keras model",
    )
    add_output_options(parser)


def run(arguments: argparse.Namespace) -> int:
    return model_options.run_on_model(infer, arguments)
