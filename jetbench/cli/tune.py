"""Convert a model in many ways, and keep the fastest that gives the same answers.
Loading a model can run code in it: tune only models that you trust.

examples: jetbench tune saved_model --out fast --input frames/ --install
          jetbench tune detector.pb --out fast --input val/ --labels val.json --fps 30
          jetbench tune for-nano     (a folder from jetbench prepare)
          sudo jetbench tune fast --power-modes --max-latency 33
"""

import argparse
import functools
import os
from typing import Any, Dict

from jetbench.api.fixing import tune_power_modes
from jetbench.api.overwriting import require_no_overwriting
from jetbench.api.tuning import tune_model
from jetbench.cli.model_options import add_model_options, add_timing_options, run_on_model
from jetbench.cli.output import add_output_options
from jetbench.errors import InputError
from jetbench.fix.privileges import as_user
from jetbench.models.model_file import PREPARED_MANIFEST
from jetbench.runtimes.catalogue import RUNTIMES
from jetbench.tune.options import DEFAULT_BUDGET_S, GOALS, TuneOptions


def configure(parser: argparse.ArgumentParser) -> None:
    add_model_options(parser)
    group = parser.add_argument_group("tuning")
    group.add_argument(
        "--out", metavar="DIR", help="the folder for the result (for a prepared MODEL: MODEL-tuned)"
    )
    group.add_argument("--goal", choices=GOALS, help="(default: latency)")
    group.add_argument(
        "--runtime",
        dest="runtimes",
        type=lambda text: [name.strip().lower() for name in text.split(",")],
        metavar=",".join(RUNTIMES),
        help="the runtimes to try (default: all)",
    )
    group.add_argument(
        "--install", action="store_true", help="fetch missing converters into a private folder"
    )
    group.add_argument(
        "--fps", type=float, help="take the most accurate candidate that keeps this rate"
    )
    group.add_argument(
        "--duration",
        dest="duration_s",
        type=float,
        metavar="SECONDS",
        help="how long each process calls a candidate (default: 0.7 to 5)",
    )
    group.add_argument(
        "--build-budget",
        dest="build_budget_s",
        type=float,
        metavar="SECONDS",
        help="the time for building engines, which --budget and --timeout leave out "
        f"(default: {TuneOptions().build_budget_s:g})",
    )
    group = add_check_options(parser)
    group.add_argument(
        "--max-loss",
        type=_points,
        metavar="PERCENT",
        help=f"points of accuracy or mAP that may be lost (default: {TuneOptions().max_loss:g})",
    )
    group.add_argument(
        "--allow-reduced-precision",
        action="store_true",
        help="let FP16 and INT8 win on generated inputs",
    )
    group = parser.add_argument_group("power modes (changes the board while it runs; needs root)")
    group.add_argument(
        "--power-modes", action="store_true", help="measure the model in each mode instead"
    )
    group.add_argument(
        "--max-latency", type=float, metavar="MS", help="choose the most frugal mode within this"
    )
    group.add_argument(
        "--mode", metavar="NAME", help="also try this uncapped mode of an Orin, such as MAXN"
    )
    add_timing_options(parser, DEFAULT_BUDGET_S)
    add_output_options(parser)


def add_check_options(parser: argparse.ArgumentParser) -> Any:
    """Those that `prepare` takes too. Gives their group."""
    group = parser.add_argument_group("accuracy")
    group.add_argument(
        "--labels", metavar="FILE", help="the true answers for --input: .npy, CSV or COCO JSON"
    )
    group.add_argument(
        "--tolerance",
        type=float,
        metavar="SHARE",
        help="the error allowed, as a share of how much an output varies between inputs",
    )
    group.add_argument(
        "--score-threshold",
        type=float,
        metavar="SCORE",
        help=f"match a detector's boxes from this score (default: {TuneOptions().score_threshold})",
    )
    group.add_argument(
        "--min-score",
        type=float,
        metavar="SCORE",
        help="let a split detector leave out the boxes below this score, which saves time",
    )
    group.add_argument(
        "--compare-with",
        dest="comparison",
        metavar="FILE.py",
        help="your own check: a file that defines compare(expected, actual)",
    )
    return group


def tune_options(arguments: argparse.Namespace) -> Dict[str, Any]:
    given = vars(arguments)
    return {name: given[name] for name in TuneOptions._fields if given.get(name) is not None}


def _points(text: str) -> float:
    try:
        return float(text.rstrip("% "))
    except ValueError:
        raise argparse.ArgumentTypeError(
            f"{text!r} is not a number of points, such as 0.5"
        ) from None


def run(arguments: argparse.Namespace) -> int:
    if arguments.power_modes:
        if arguments.out:
            raise InputError("--power-modes writes no model. Tune first, then give it the folder.")
        modes = functools.partial(
            tune_power_modes, max_latency_ms=arguments.max_latency, mode=arguments.mode
        )
        with as_user():  # So that saved reports are the user's, under sudo too.
            return run_on_model(modes, arguments)
    if arguments.max_latency is not None or arguments.mode is not None:
        raise InputError("--max-latency and --mode go with --power-modes.")
    if not arguments.out and os.path.isfile(os.path.join(arguments.model, PREPARED_MANIFEST)):
        arguments.out = f"{os.path.abspath(arguments.model)}-tuned"
        require_no_overwriting(**vars(arguments))
    if not arguments.out:
        raise InputError("Name the folder for the result, as in --out fast.")
    options = {"out": arguments.out, **tune_options(arguments)}
    return run_on_model(functools.partial(tune_model, **options), arguments)
