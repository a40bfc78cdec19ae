"""The options that say which interpreter and which board to examine."""

import argparse

from jetbench.compat import Json


def add_machine_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--python",
        metavar="EXE",
        help="the interpreter under test (default: this one if it has TensorFlow, "
        "else the first python3 on PATH that has)",
    )
    parser.add_argument(
        "--root", metavar="PATH", help="read the board from a folder or a snapshot instead of /"
    )


def add_quick_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--quick", action="store_true", help="import no TensorFlow, and skip the GPU convolution"
    )


def machine_options(arguments: argparse.Namespace) -> Json:
    return {"python": arguments.python, "root": arguments.root, "silence": arguments.silence}
