"""Time inference over fresh processes while sampling the board, and name what limits it.
Loading a model can run code in it: measure only models that you trust.

example: jetbench infer detector.h5 --input frames/ --fps 30 --duration 600
example: jetbench infer detector tracker --together --fps 30,10
"""

import argparse
from typing import Any, List, Optional, Tuple

from jetbench.api.measuring import infer
from jetbench.api.several import Rates
from jetbench.cli import model_options
from jetbench.cli.output import add_output_options
from jetbench.errors import InputError
from jetbench.record import Record

Rate = Tuple[str, Optional[float]]  # With the name of its model, or none.


def configure(parser: argparse.ArgumentParser) -> None:
    model_options.add_model_options(parser)
    parser.add_argument("other", nargs="*", metavar="MODEL", help="more models")
    parser.add_argument(
        "--together", action="store_true", help="run the models at the same time, and each alone"
    )
    model_options.add_timing_options(parser)
    group = parser.add_argument_group("calls")
    model_options.add_pacing_options(
        group,
        type=_rates,
        action="append",
        help="call at this rate, as frames come from a camera; for several models also 30,10 or "
        "NAME=30, where max is back to back",
    )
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
    def command(model: str, fps: Optional[List[List[Rate]]] = None, **options: Any) -> Record:
        given = (fps or []) if arguments.other else (fps or [])[-1:]
        rates = _gathered([rate for each in given for rate in each])
        return infer(model, *arguments.other, together=arguments.together, fps=rates, **options)

    return model_options.run_on_model(command, arguments)


def _rates(text: str) -> List[Rate]:
    pairs = [part.rpartition("=")[::2] for part in text.split(",")]
    try:
        return [(n.strip(), None if r.strip().lower() == "max" else float(r)) for n, r in pairs]
    except ValueError:
        message = f"{text!r} is not a frame rate, such as 30, 30,10 or NAME=30"
        raise argparse.ArgumentTypeError(message) from None


def _gathered(rates: List[Rate]) -> Rates:
    if not any(name for name, _ in rates):
        return [rate for _, rate in rates] or None
    if not all(name for name, _ in rates):
        raise InputError("Give every frame rate the name of its model, or none.")
    return dict(rates)
