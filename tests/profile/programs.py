"""Small camera programs around a real ONNX model, which start in a fraction of a second."""

import json
import os
import sys
import textwrap

from tests.support.cli import CHECKOUT, jetbench
from tests.support.models import cached
from tests.support.schema import well_typed

PRELUDE = """\
import os, queue, sys, threading, time
import numpy as np, onnxruntime
session = onnxruntime.InferenceSession("relu.onnx", providers=["CPUExecutionProvider"])
x = np.ones((1, 4), "float32")
def spin(ms):
    return sum(range(ms * 50000))
"""


def _save_files(folder):
    import cv2
    import numpy as np
    import onnx

    x, y = (onnx.helper.make_tensor_value_info(n, onnx.TensorProto.FLOAT, [None, 4]) for n in "xy")
    graph = onnx.helper.make_graph([onnx.helper.make_node("Relu", ["x"], ["y"])], "relu", [x], [y])
    opsets = [onnx.helper.make_opsetid("", 13)]
    model = onnx.helper.make_model(graph, opset_imports=opsets, ir_version=7)
    (folder / "relu.onnx").write_bytes(model.SerializeToString())
    video = cv2.VideoWriter(
        str(folder / "video.avi"), cv2.VideoWriter_fourcc(*"MJPG"), 30, (64, 48)
    )
    for frame in range(40):
        video.write(np.full((48, 64, 3), 6 * frame, "uint8"))
    video.release()


def write_program(folder, body, name="app.py", prelude=PRELUDE):
    for file in cached("camera-files", _save_files).iterdir():
        (folder / file.name).write_bytes(file.read_bytes())
    (folder / name).write_text(prelude + textwrap.dedent(body), encoding="utf-8")


def environment(**more):
    path = os.pathsep.join([str(CHECKOUT), os.environ.get("PYTHONPATH", "")])
    return {**os.environ, "PYTHONPATH": path, **more}


def run_in(folder, *arguments, stdin=b"", **variables):
    return jetbench(*arguments, env=environment(**variables), stdin=stdin, cwd=folder)


def watched(folder, *options, command=(sys.executable, "app.py"), **more):
    """The ended process, with its `record`."""
    words = ("watch", "--telemetry", "none", "--save", "record.json", *options, "--", *command)
    done = run_in(folder, *words, **more)
    assert (folder / "record.json").exists(), done.stderr
    done.record = well_typed(json.loads((folder / "record.json").read_text()))
    assert "fault" not in done.record.get("program", {})
    return done


def profile_of(folder, body, *options):
    write_program(folder, body)
    done = watched(folder, *options)
    assert done.returncode == 0 and "profile" in done.record, done.stderr
    return done.record["profile"]


def costliest_stage(profile):
    return max(profile["stages"], key=profile["stages"].get)
