"""Say whether B is slower than A: two models, measured alternately in fresh processes; one model
under two interpreters or environments; or two saved records. The verdict `slower` exits with 1.
Loading a model can run code in it: measure only models that you trust.

example: jetbench compare detector-v1 detector-v2
example: jetbench compare detector --python-b venv/bin/python --metric load_s
example: jetbench compare before.json after.json
"""

import argparse
import functools
from typing import Tuple

from jetbench.api.comparing import compare
from jetbench.cli import model_options
from jetbench.cli.output import add_output_options
from jetbench.comparison.question import DEFAULT_THRESHOLD_PCT, METRICS


def configure(parser: argparse.ArgumentParser) -> None:
    model_options.add_model_options(parser)
    parser.add_argument(
        "other",
        nargs="?",
        metavar="OTHER",
        help="side B, where MODEL is side A; both may be saved records (default: MODEL again)",
    )
    group = parser.add_argument_group("comparing")
    group.add_argument(
        "--metric",
        metavar="NAME",
        help=f"what decides: {', '.join(METRICS)} (default: {METRICS[0]}, or load_s for records "
        "without it)",
    )
    group.add_argument(
        "--threshold",
        type=_percent,
        default=DEFAULT_THRESHOLD_PCT,
        metavar="PERCENT",
        help=f"the smallest change that matters (default: {DEFAULT_THRESHOLD_PCT:g}%%)",
    )
    for side in "AB":
        group.add_argument(
            f"--python-{side.lower()}", metavar="EXE", help=f"the interpreter of {side} alone"
        )
        group.add_argument(
            f"--env-{side.lower()}",
            type=_variable,
            action="append",
            default=[],
            metavar="NAME=VALUE",
            help=f"a variable for {side} alone; may be repeated",
        )
    model_options.add_pacing_options(group)
    model_options.add_timing_options(parser)
    add_output_options(parser)


def run(arguments: argparse.Namespace) -> int:
    command = functools.partial(
        compare,
        b=arguments.other,
        metric=arguments.metric,
        threshold_pct=arguments.threshold,
        python_a=arguments.python_a,
        python_b=arguments.python_b,
        env_a=dict(arguments.env_a),
        env_b=dict(arguments.env_b),
    )
    return model_options.run_on_model(command, arguments)


def _percent(text: str) -> float:
    try:
        value = float(text.strip().rstrip("%"))
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a percentage, such as 2.5%") from None
    if 0 < value < 1 and "%" not in text:
        raise argparse.ArgumentTypeError(f"write {value * 100:g}% or {value:g}%; {text} is either")
    return value


def _variable(text: str) -> Tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text!r} is not of the form NAME=VALUE")
    return name.strip(), value
