"""Convert a model to ONNX that a JetPack's TensorRT takes. It needs no GPU, and fetches the
converters that it lacks into a private folder. On the board, `jetbench tune DIR` then builds and
checks the engines with no TensorFlow.
Loading a model can run code in it: prepare only models that you trust.

example: jetbench prepare saved_model --for jetpack4 --out for-nano --input frames/
"""

import argparse
import functools
import re

from jetbench.api.tuning import prepare
from jetbench.cli.model_options import add_input_options, add_model_options, run_on_model
from jetbench.cli.output import add_output_options
from jetbench.cli.tune import add_check_options, tune_options
from jetbench.runtimes.tensorrt_parsers import TARGETS


def configure(parser: argparse.ArgumentParser) -> None:
    add_model_options(parser)
    group = parser.add_argument_group("preparing")
    group.add_argument(
        "--for", dest="target", required=True, type=_target, choices=TARGETS, help="the board's"
    )
    group.add_argument("--out", required=True, metavar="DIR", help="the folder to take to it")
    group.add_argument("--install", action="store_true", help="as for tune; here it is the default")
    add_check_options(parser)
    add_input_options(parser)
    add_output_options(parser)


def _target(text: str) -> str:
    """Also as people say it: "JetPack 4.6", "jp5"."""
    spoken = re.fullmatch(r"(?:jetpack|jp)?[ -]?(\d)(?:\.\d+)*", text.strip().lower())
    return f"jetpack{spoken.group(1)}" if spoken else text


def run(arguments: argparse.Namespace) -> int:
    options = {"out": arguments.out, "target": arguments.target, **tune_options(arguments)}
    return run_on_model(functools.partial(prepare, **options), arguments)
