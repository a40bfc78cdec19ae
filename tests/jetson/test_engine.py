"""Builds, checks and times small engines. They change nothing but jetbench's own cache.

`prepared/` is what `jetbench prepare` wrote of small_network() and frames() in
tests/support/engines.py. It also stands for the folders that users keep, so it is never rewritten.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.cli import jetbench

pytestmark = pytest.mark.jetson


def kept_record(name, *arguments):
    """With all that was printed, in the folder that scripts/test-jetson packs."""
    done = jetbench(name, *arguments, "--python", sys.executable, "--json", "--verbose")
    folder = os.environ.get("JETBENCH_CHECK_FOLDER")
    if folder:
        Path(folder, f"{name}.json").write_bytes(done.stdout.encode())
        Path(folder, f"{name}.log").write_bytes(done.stderr.encode())
    assert done.stdout, done.stderr
    return json.loads(done.stdout)


def test_each_engine_that_this_module_has_is_built_checked_and_timed(board, tmp_path):
    prepared, out = Path(__file__).with_name("prepared"), tmp_path / "fast"
    record = kept_record("tune", prepared, "--out", out, "--runtime", "tensorrt", "--runs", 1)
    results = {result["variant"]: result for result in record["results"]}
    # INT8 may be rejected, since the weights are random; but it must build and run.
    assert not [
        r["reason"] for r in results.values() if r["status"] == "failed" and not r["metrics"]
    ]
    assert [results[name]["status"] for name in ("tensorrt-fp32", "tensorrt-fp16")] == ["ok"] * 2
    subprocess.run([sys.executable, str(out / "load.py"), "--rebuild"], check=True)
    [timed] = kept_record("infer", out / "model" / "model.engine", "--runs", 1)["results"]
    assert timed["trace"]["nodes"], timed.get("trace_error")
