"""What the tests of TensorRT share: a small network, its inputs, and a bare interpreter."""

import os
import subprocess
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from tests.packaging.checkouts import empty_venv
from tests.support.cli import CHECKOUT

PREPARED = CHECKOUT / "tests" / "jetson" / "prepared"  # Of small_network() and frames().
SIDE = 32


def python_with_only_numpy(folder):
    python = empty_venv(folder)
    site = next(folder.glob("lib/python*/site-packages"))
    for path in Path(np.__file__).parents[1].glob("numpy*"):
        (site / path.name).symlink_to(path)
    return python


def frames(count=16):
    blocks = np.random.RandomState(0).randint(0, 256, (count, 2, 2, 3)).astype(np.uint8)
    return blocks.repeat(SIDE // 2, 1).repeat(SIDE // 2, 2)


def save_onnx(path, nodes, inputs, outputs, weights=(), opset=13):
    """A node is (op, inputs, output) and perhaps attributes; a tensor, (name, type, shape)."""
    made = [
        helper.make_node(op, reads, [name], name=name, **dict(*more))
        for op, reads, name, *more in nodes
    ]
    ends = [[helper.make_tensor_value_info(*each) for each in side] for side in (inputs, outputs)]
    constants = [numpy_helper.from_array(array, name) for name, array in dict(weights).items()]
    graph = helper.make_graph(made, "test", *ends, constants)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)], ir_version=7)
    onnx.save(model, str(path))
    return path


def small_network(path, dtype=TensorProto.UINT8, more=(), shape=("n", SIDE, SIDE, 3)):
    """Two convolutions, and two heads of one size, `near` and `far`. `more` may redo `far`."""
    random = np.random.RandomState(0)
    sizes = {"first": (8, 3, 3, 3), "second": (16, 8, 3, 3), "to near": (16, 6), "to far": (16, 6)}
    weights = {name: np.float32(random.normal(0, 0.3, size)) for name, size in sizes.items()}
    weights["scale"] = np.array(1 / 255, np.float32)
    nodes = [
        ("Transpose", ["frames"], "planes", {"perm": [0, 3, 1, 2]}),
        ("Cast", ["planes"], "floats", {"to": TensorProto.FLOAT}),
        ("Mul", ["floats", "scale"], "scaled"),
        ("Conv", ["scaled", "first"], "edges", {"strides": [2, 2]}),
        ("Relu", ["edges"], "active"),
        ("Conv", ["active", "second"], "shapes", {"strides": [2, 2]}),
        ("GlobalAveragePool", ["shapes"], "pooled"),
        ("Flatten", ["pooled"], "features"),
        ("MatMul", ["features", "to near"], "near"),
        ("MatMul", ["features", "to far"], "raw" if more else "far"),
        *more,
    ]
    outputs = [(name, TensorProto.FLOAT, [shape[0], 6]) for name in ("near", "far")]
    return save_onnx(path, nodes, [("frames", dtype, shape)], outputs, weights, opset=11)


def on(board, folder):
    """The variables of a process on this board, with a cache of its own."""
    return {**board.environment, "XDG_CACHE_HOME": str(folder / "cache")}


def run_python(python, environment, *arguments):
    """Its status, and all that it printed."""
    done = subprocess.run(
        [str(python), *map(str, arguments)],
        env={**os.environ, **environment},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    return done.returncode, done.stdout.decode()


def by_name(record):
    return {result["variant"]: result for result in record["results"]}
