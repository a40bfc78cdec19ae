"""The options of the commands that take a model. Their `dest` is the API's argument."""

import argparse
from typing import Any, Callable, Dict, List, Tuple

from jetbench.cli.machine_options import add_machine_options
from jetbench.cli.output import deliver
from jetbench.cli.progress import Progress
from jetbench.errors import InputError
from jetbench.measure.settings import Settings
from jetbench.models.model_file import listed
from jetbench.record import Record
from jetbench.runtimes.catalogue import FORMATS
from jetbench.telemetry import SOURCE_NAMES

_DEFAULTS = Settings()


def add_model_options(parser: argparse.ArgumentParser, **positional: Any) -> None:
    """`positional` overrides the description of the MODEL argument."""
    kinds = listed(FORMATS.values())
    parser.add_argument("model", **{"metavar": "MODEL", "help": kinds, **positional})
    parser.add_argument("--signature", metavar="NAME", help="(default: serving_default)")
    parser.add_argument(
        "--output",
        dest="outputs",
        action="append",
        metavar="NODE",
        help="an output of a frozen graph (default: the nodes that nothing reads), or one that "
        "tune is to keep (default: all); may be repeated",
    )
    parser.add_argument(
        "--import",
        dest="imports",
        action="append",
        metavar="MODULE",
        help="a module or .py file with custom layers or ops; may be repeated",
    )
    parser.add_argument(
        "--timeout",
        dest="timeout_s",
        type=float,
        metavar="SECONDS",
        help=f"stop a process that takes longer (default: {_DEFAULTS.timeout_s})",
    )
    parser.add_argument("--verbose", action="store_true", help="show TensorFlow's own output")
    add_machine_options(parser)


def add_telemetry_option(parser: Any) -> None:
    parser.add_argument(
        "--telemetry",
        choices=SOURCE_NAMES,
        default=_DEFAULTS.telemetry,
        help="where to sample the board (default: jtop if its service answers, else sysfs)",
    )


def add_timing_options(
    parser: argparse.ArgumentParser, budget_s: float = _DEFAULTS.budget_s
) -> None:
    group = parser.add_argument_group("measuring")
    group.add_argument(
        "--runs", type=int, metavar="N", help="how many processes (default: as fit the budget)"
    )
    group.add_argument(
        "--budget",
        dest="budget_s",
        type=float,
        metavar="SECONDS",
        help=f"the time to fit the repeats into (default: {budget_s})",
    )
    group.add_argument("--cold", action="store_true", help="evict the model from the page cache")
    group.add_argument("--device", choices=("cpu", "gpu"), help="(default: the GPU, if any)")
    add_telemetry_option(group)
    add_input_options(parser)


def add_input_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("inputs (default: generated from the signature)")
    group.add_argument(
        "--input",
        metavar="PATH",
        help="a .npy or .npz file, a video, or a folder of frames or of class folders",
    )
    group.add_argument(
        "--shape",
        type=_named_shape,
        action="append",
        metavar="[NAME=]1,224,224,3",
        help="an input's shape; may be repeated",
    )
    group.add_argument("--batch", type=_whole_numbers, metavar="1,4,8", help="batch sizes")
    group.add_argument(
        "--pixel-range",
        type=_pixel_range,
        metavar="LOW,HIGH",
        help="what frames are scaled to for a float input (default: 0,1); write --pixel-range=-1,1",
    )


def add_pacing_options(group: Any, **of_fps: Any) -> None:
    group.add_argument(
        "--duration",
        dest="duration_s",
        type=float,
        metavar="SECONDS",
        help="how long each process calls the model; 15 or more also shows drift and growth",
    )
    usual = {"type": float, "help": "call at this rate, as frames come from a camera"}
    group.add_argument("--fps", **{**usual, **of_fps})


def run_on_model(command: Callable[..., Record], arguments: argparse.Namespace) -> int:
    with Progress(arguments.verbose) as progress:
        record = command(arguments.model, observer=progress, **api_options(arguments))
    return deliver(record, arguments)


def api_options(arguments: argparse.Namespace) -> Dict[str, Any]:
    names = (*Settings._fields, "python", "root", "silence")
    options = {n: v for n, v in vars(arguments).items() if n in names and v is not None}
    if "shape" in options:
        options["shape"] = dict(arguments.shape)
        if len(options["shape"]) < len(arguments.shape):
            raise InputError("Give each --shape the name of a different input: NAME=1,224,224,3.")
    return options


def _whole_numbers(text: str) -> List[int]:
    try:
        return [int(part) for part in text.strip("()[], ").lower().replace("x", ",").split(",")]
    except ValueError:
        message = f"{text!r} is not whole numbers with commas between"
        raise argparse.ArgumentTypeError(message) from None


def _named_shape(text: str) -> Tuple[str, List[int]]:
    name, _, sizes = text.rpartition("=")
    return name.strip(), _whole_numbers(sizes) if sizes.strip("()[] ") else []


def _pixel_range(text: str) -> Tuple[float, float]:
    try:
        low, high = map(float, text.split(","))
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not two numbers, such as 0,255") from None
    return low, high
