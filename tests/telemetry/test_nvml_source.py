"""NVIDIA's real Python module, over a stand-in for the driver's library."""

import importlib.util
import shutil
import subprocess
import sys

import pytest

from jetbench.board.opening import open_root
from jetbench.telemetry import Monitor, telemetry_note
from tests.support.boards import make_board
from tests.support.jtop_board import jtop_python
from tests.telemetry.waiting import next_window

DRIVER = r"""
#include <stdio.h>
#include <stdlib.h>
enum { OK = 0, NOT_SUPPORTED = 3 };
int nvmlInitWithFlags(unsigned flags) { return OK; }
const char *nvmlErrorString(int code) { return "Not Supported"; }
int nvmlDeviceGetCount_v2(unsigned *count) { *count = 2; return OK; }
int nvmlDeviceGetHandleByIndex_v2(unsigned index, long *gpu) { *gpu = index + 1; return OK; }
int nvmlDeviceGetName(long gpu, char *s, unsigned n) { snprintf(s, n, "Card %ld", gpu); return OK; }
int nvmlDeviceGetUUID(long gpu, char *s, unsigned n) { snprintf(s, n, "GPU-%ldf", gpu); return OK; }
int nvmlDeviceGetUtilizationRates(long gpu, unsigned *rates) {
    rates[0] = 40 * gpu;
    rates[1] = 7;
    return getenv("LIKE_ORIN") ? NOT_SUPPORTED : OK;
}
int nvmlDeviceGetClockInfo(long gpu, unsigned kind, unsigned *mhz) {
    *mhz = 1800;
    return getenv("LIKE_THOR") ? NOT_SUPPORTED : OK;
}
int nvmlDeviceGetTemperature(long gpu, unsigned sensor, unsigned *c) { *c = 66; return OK; }
"""


@pytest.fixture
def python(tmp_path, monkeypatch):
    """An interpreter that has nvidia-ml-py, with the stand-in where it will be loaded."""
    if not shutil.which("cc"):
        pytest.skip("there is no C compiler")
    library = str(tmp_path / "libnvidia-ml.so.1")
    build = ["cc", "-shared", "-fPIC", "-x", "c", "-", "-o", library]
    subprocess.run(build, input=DRIVER.encode(), check=True)
    monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path), prepend=":")
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    return sys.executable if importlib.util.find_spec("pynvml") else jtop_python("7.2.2")


@pytest.mark.parametrize("visible, load", [("", 40), ("1,0", 80), ("GPU-2", 80)])
def test_the_gpu_that_cuda_would_use_is_read(python, monkeypatch, tmp_path, visible, load):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    with Monitor(make_board(tmp_path).root, "nvml", python) as monitor:
        figures = monitor.summary(*next_window(monitor, "gpu_load_pct"))
    assert (figures["gpu_load_pct"], figures["gpu_clock_mhz"]) == (load, 1800)
    assert figures["max_temp_c"] == 66


def test_on_thor_it_gives_the_load_and_the_board_gives_the_rest(python, monkeypatch, tmp_path):
    monkeypatch.setenv("LIKE_THOR", "1")
    board = make_board(tmp_path, "thor", rails="VDD_GPU VIN")
    board.root.live = True
    with Monitor(board.root, "auto", python) as monitor:
        start, _ = next_window(monitor, "gpu_load_pct")
        figures = monitor.summary(start, next_window(monitor, "power_mw")[1])
    assert (figures["gpu_load_pct"], figures["power_mw"]) == (40, 1000)
    assert figures["gpu_clock_mhz"] == board.spec.gpu_hz / 1e6
    assert telemetry_note(monitor.describe()) == (
        "Telemetry came from sysfs at 10 Hz and nvml at 5 Hz."
    )


def test_a_driver_that_does_not_support_load_gives_a_reason_and_no_0(python, monkeypatch):
    monkeypatch.setenv("LIKE_ORIN", "1")
    monkeypatch.setattr("jetbench.board.sensors.gpu.find_load_file", lambda root: None)
    with Monitor(open_root(None), "nvml", python) as monitor:
        assert "gpu_load_pct" not in monitor.summary(*next_window(monitor))
    assert "Not Supported" in monitor.describe()["unknown"]["gpu_load_pct"]
