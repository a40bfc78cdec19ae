"""The installed board, and what all the stand-ins share."""

import importlib
import json
import os
import resource
import sys
from types import SimpleNamespace

with open(os.path.join(os.path.dirname(__file__), "board.json")) as _file:
    BOARD = SimpleNamespace(**json.load(_file))

MAJOR, MINOR, PATCH = map(int, BOARD.version.split(".")[:3])
VERSION = MAJOR, MINOR
TAG = MAJOR * (1000 if MAJOR < 10 else 10000) + MINOR * 100 + PATCH


class Failure(Exception):
    """Its arguments are the errors that TensorRT logs."""


def error(code, kind, text, where):
    """An error of the library. Up to 8 it names a source file, and from 10 the call."""
    if MAJOR < 10:
        place = "{}.cpp::{}::50".format(where.split("::")[0][1:].lower(), where.split("::")[1])
        return f"{code}: [{place}] Error Code {code}: {kind} ({text})"
    return f"{where}: Error Code {code}: {kind} ({text})"


def library(name):
    """onnx or onnxruntime, which the interpreter under test need not have."""
    if name not in sys.modules:
        sys.path.append(BOARD.libraries)
        try:
            importlib.import_module(name)
        finally:
            sys.path.pop()
    return sys.modules[name]


def note(name, entry):
    with open(os.path.join(BOARD.folder, f"{name}.jsonl"), "a") as file:
        file.write(json.dumps(entry) + "\n")


def abort():
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    os.abort()
