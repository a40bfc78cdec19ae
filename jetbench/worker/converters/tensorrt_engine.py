"""A native TensorRT engine, in a folder with all that it takes to build it again."""

import contextlib
import gzip
import os
import shutil
import signal
import zlib
from pathlib import Path
from typing import Any, Dict

from ..runtimes.samples import save_samples
from ..runtimes.tensorrt_engine import ENGINE_FILE
from ..runtimes.trtexec import CALIBRATION_FILE, ONNX_FILE, BuildFailed, build_engine
from .inner_feeds import inner_feeds


def convert(request: Dict[str, Any]) -> Dict[str, Any]:
    """Its `timing_cache` outlives the tuning. `built` may name this engine, from an earlier one."""
    source, recipe = request["source"], request["options"]
    folder = os.path.join(request["folder"], "model")
    engine = os.path.join(folder, ENGINE_FILE)
    os.mkdir(folder)
    os.symlink(source["path"], os.path.join(folder, ONNX_FILE))
    if recipe["precision"] == "int8":
        feeds = inner_feeds(source, request["calibration"])
        save_samples(os.path.join(folder, CALIBRATION_FILE), feeds)
    if request["built"]:
        shutil.copyfile(request["built"], engine)
    else:
        _build(folder, request)
    return {**source, "path": folder, "engine": engine, "settings": {"recipe": recipe}}


def _build(folder: str, request: Dict[str, Any]) -> None:
    kept, timings = Path(request["timing_cache"]), Path(request["folder"], "timing.cache")
    # They are kept with gzip's checksum, since a damaged cache would fail every later build.
    with contextlib.suppress(OSError, EOFError, zlib.error):
        timings.write_bytes(gzip.decompress(kept.read_bytes()))
    recipe, workspace_bytes = request["options"], request["workspace_bytes"]
    try:
        # Only a verbose build shows its progress and, from 8.6, where each layer runs.
        build_engine(folder, ENGINE_FILE, recipe, workspace_bytes, str(timings), ["--verbose"])
    except BuildFailed as failure:
        if failure.status == -signal.SIGKILL:  # So that it is reported as the OOM kill that it is.
            os.kill(os.getpid(), signal.SIGKILL)
        raise
    with contextlib.suppress(OSError):
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_bytes(gzip.compress(timings.read_bytes()))
