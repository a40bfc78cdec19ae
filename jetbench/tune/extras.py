"""Converters and runtimes in a private folder, so that the user's stack never changes."""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from typing import Dict, List

from jetbench.errors import InputError
from jetbench.record import Facts
from jetbench.stack.versions import major_minor, numbers

# The modules by which each extra is recognised, should the stack have it already.
MODULES = {
    "tf2onnx": ("tf2onnx",),
    "onnxruntime": ("onnxruntime",),
    "litert": ("ai_edge_litert", "tflite_runtime"),
    "polygraphy": ("polygraphy",),
}


def pins_for(stack: Facts) -> Dict[str, List[str]]:
    """Whole sets, installed without dependencies: those would bring another numpy or protobuf."""
    python = numbers(stack["python"]["version"])
    pins = {"polygraphy": ["polygraphy==0.49.26"]}
    if python < (3, 8):  # PyPI has no TFLite runtime for Python 3.6.
        pins["tf2onnx"] = ["tf2onnx==1.14.0", "onnx==1.11.0", "packaging==21.3", "pyparsing==3.0.9"]
        return {**pins, "onnxruntime": ["onnxruntime==1.10.0"]}
    if numbers(stack.get("numpy", {}).get("version", "1")) < (2,):
        pins.update(
            tf2onnx=["tf2onnx==1.16.1", "onnx==1.17.0"], onnxruntime=["onnxruntime==1.19.2"]
        )
    else:
        pins.update(
            tf2onnx=["tf2onnx==1.17.0", "onnx==1.19.1"], onnxruntime=["onnxruntime==1.23.2"]
        )
    # 2.13 is the last tflite-runtime whose aarch64 wheel loads on JetPack 5.
    litert = "tflite-runtime==2.13.0" if python < (3, 10) else "ai-edge-litert==2.1.2"
    return {**pins, "litert": [litert]}


def folder_of(pins: List[str], stack: Facts) -> str:
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    key = repr((pins, major_minor(stack["python"]["version"]), stack["python"].get("machine")))
    name = f"{pins[0].replace('==', '-')}-{hashlib.sha256(key.encode()).hexdigest()[:8]}"
    return os.path.join(os.path.abspath(cache), "jetbench", "extras", name)


def install(pins: List[str], stack: Facts) -> None:
    """With jetbench's own pip: JetPack 4's is too old to see these wheels."""
    folder = folder_of(pins, stack)
    python = ".".join(map(str, numbers(stack["python"]["version"])))
    options = ["--no-deps", "--only-binary=:all:", "--python-version", python]
    try:
        os.makedirs(os.path.dirname(folder), exist_ok=True)
        with tempfile.TemporaryDirectory(dir=os.path.dirname(folder)) as draft:
            target = os.path.join(draft, "packages")
            done = subprocess.run(
                [sys.executable, "-m", "pip", "install", *options, "--target", target, *pins],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                errors="replace",
            )
            if done.returncode:
                last_line = done.stdout.strip().rpartition("\n")[2]
                raise InputError(f"pip could not install {' '.join(pins)}: {last_line}")
            shutil.rmtree(os.path.join(target, "bin"), ignore_errors=True)
            if not os.path.isdir(folder):  # Another run may have been quicker.
                os.rename(target, folder)
    except OSError as error:
        raise InputError(f"Cannot install into {folder}: {error.strerror}.") from error
