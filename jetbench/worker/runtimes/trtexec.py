"""Builds an engine with the board's own trtexec, in the options of its version."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from typing import List, Optional, Sequence, Tuple

from .base import Json
from .calibration import calibrate
from .tensorrt_bindings import bindings

ONNX_FILE, CALIBRATION_FILE = "model.onnx", "calibration.npz"
_JETPACKS_FOLDER = "/usr/src/tensorrt/bin"  # It is not on the PATH.
# v8502 is 8.5.2, and v100300 is 10.3.0. TensorRT 7.1 prints none.
_TAG = re.compile(r"\[TensorRT v(?:(\d)(\d)|(\d\d)(\d\d))\d\d\]")

Release = Tuple[int, ...]


class BuildFailed(RuntimeError):
    def __init__(self, what: str, status: int) -> None:
        how = f"was ended by signal {-status}" if status < 0 else "failed"
        super().__init__(f"{what} {how}.")
        self.status = status


def find_trtexec() -> Optional[str]:
    return shutil.which("trtexec") or shutil.which("trtexec", path=_JETPACKS_FOLDER)


def release_of(trtexec: str) -> Release:
    """Its major and minor version. Raises RuntimeError if it cannot start."""
    done = subprocess.run([trtexec, "--help"], stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    said = done.stdout.decode(errors="replace")
    if "error while loading shared libraries" in said:
        raise RuntimeError(said.strip())
    tag = _TAG.search(said)
    parts = filter(None, tag.groups()) if tag else bindings().__version__.split(".")[:2]
    return tuple(map(int, parts))


def options_for(release: Release, recipe: Json, workspace_bytes: int) -> List[str]:
    """A `recipe` has a `precision` of fp32, fp16 or int8, and may ask for the `dla`."""
    mib = max(1, workspace_bytes // 2**20)
    # The pool's size is a bare number: 10.3 reads "512MiB" as 512 bytes.
    options = [f"--memPoolSize=workspace:{mib}" if release >= (8, 4) else f"--workspace={mib}"]
    options += ["--skipInference" if release >= (8, 6) else "--buildOnly"]
    options += ["--explicitBatch"] * (release < (8, 0))
    # A layer with no INT8 kernel would otherwise stay in FP32.
    options += {"fp32": [], "fp16": ["--fp16"], "int8": ["--int8", "--fp16"]}[recipe["precision"]]
    # With ordinary input formats, a build needs the fallback even if every layer fits.
    return options + ["--useDLACore=0", "--allowGPUFallback"] * bool(recipe.get("dla"))


def build_engine(
    folder: str,
    engine_file: str,
    recipe: Json,
    workspace_bytes: int,
    timing_cache: Optional[str] = None,
    more_options: Sequence[str] = (),
) -> None:
    """From the folder's ONNX file and calibration inputs. All that trtexec says is printed."""
    trtexec = find_trtexec()
    if trtexec is None:
        raise RuntimeError("There is no trtexec here. JetPack's package libnvinfer-bin has it.")
    release, onnx = release_of(trtexec), os.path.join(folder, ONNX_FILE)
    command = [trtexec, f"--onnx={onnx}", f"--saveEngine={os.path.join(folder, engine_file)}"]
    command += [*options_for(release, recipe, workspace_bytes), *more_options]
    if timing_cache and release >= (8, 0):
        command.append(f"--timingCacheFile={timing_cache}")
    sys.stdout.flush()
    with tempfile.TemporaryDirectory() as scratch:
        if recipe["precision"] == "int8":  # Left to itself, trtexec invents the ranges.
            ranges = os.path.join(scratch, "calibration.cache")
            status = calibrate(
                onnx, os.path.join(folder, CALIBRATION_FILE), ranges, workspace_bytes
            )
            if status:
                raise BuildFailed("Calibrating", status)
            command.append(f"--calib={ranges}")
        status = subprocess.call(command)
    if status:
        raise BuildFailed("trtexec", status)
