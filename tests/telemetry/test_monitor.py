import json
import os
import subprocess
import sys
import time

import pytest

from jetbench.errors import InputError
from jetbench.telemetry import Monitor, telemetry_note
from tests.support.boards import Folder, make_board
from tests.support.cli import CHECKOUT
from tests.telemetry.waiting import next_window, wait_until


def test_each_window_has_its_own_figures(tmp_path):
    board = make_board(tmp_path, "orin-nano")
    with Monitor(board.root) as monitor:
        idle = next_window(monitor)
        board.set_gpu_load(87.5)
        board.set_temperature("gpu", 61.5)
        board.set_rails({"VDD_IN": 9000})
        board.set_memory(available_mib=board.spec.ram_mib - 3000)
        busy = next_window(monitor)
    assert monitor.summary(*idle)["gpu_load_pct"] == 0
    assert monitor.summary(*busy) == {
        "gpu_load_pct": 87.5,
        "gpu_clock_mhz": 624.75,
        "cpu_clock_mhz": 1510.4,
        "ram_used_mib": 3000,
        "power_mw": 9000,
        "max_temp_c": 61.5,
    }
    assert monitor.summary(busy[1] + 5, busy[1] + 6) == {}
    loads = [point["gpu_load_pct"] for point in monitor.timeline(idle[0], busy[1])]
    assert (loads[0], loads[-1]) == (0, 87.5)
    assert len(monitor.timeline(idle[0], busy[1], points=1)) == 1
    assert telemetry_note(json.loads(json.dumps(monitor.describe()))) == (
        "Telemetry came from sysfs at 10 Hz."
    )


def test_cpu_load_comes_from_the_ticks_between_samples(tmp_path):
    board = Folder(tmp_path)
    board.write("/proc/stat", "cpu 9 9 9 9 9 9 9\ncpu0 500 0 0 100 0 0 0\ncpu1 500 0 0 100 0 0 0")
    start = time.monotonic()
    with Monitor(board.root) as monitor:
        board.write("/proc/stat", "cpu0 580 0 20 100 0 0 0\ncpu1 550 0 0 120 30 0 0")
        wait_until(lambda: monitor.summary(start, time.monotonic()))
    assert monitor.summary(start, time.monotonic()) == {"cpu_load_pct": 75}


def test_a_missing_sensor_has_a_reason_and_no_value(tmp_path):
    board = make_board(tmp_path, "thor", rails="VDD_GPU VDD_CPU_SOC_MSS VIN_SYS_5V0")
    with Monitor(board.root) as monitor:
        figures = monitor.summary(*next_window(monitor))
    unknown = monitor.describe()["unknown"]
    assert not {"gpu_load_pct", "power_mw"} & set(figures)
    assert "gpu_load_pct" in unknown
    assert "do not make up the board's total" in unknown["power_mw"]
    assert not monitor.measures_power


def test_a_file_caught_half_written_is_skipped_rather_than_read_as_0(tmp_path):
    board = make_board(tmp_path, "agx-orin")
    with Monitor(board.root) as monitor:
        board.write(f"{board.devfreq}/device/load", b"")
        board.write("/sys/class/hwmon/hwmon1/curr2_input", b"")
        assert not {"gpu_load_pct", "power_mw"} & set(monitor.summary(*next_window(monitor)))
        board.set_rails({"VDD_CPU_CV": 2000})
        assert monitor.summary(*next_window(monitor))["power_mw"] == 4000


def test_a_gpu_that_powers_up_later_is_found(tmp_path, monkeypatch):
    monkeypatch.setattr("jetbench.telemetry.sources.sysfs._SEARCH_EVERY_S", 0)
    board = Folder(tmp_path)
    with Monitor(board.root) as monitor:
        board.write("/sys/class/devfreq/17000000.gv11b/device/load", 420)
        assert monitor.summary(*next_window(monitor, "gpu_load_pct")) == {"gpu_load_pct": 42}


@pytest.mark.parametrize("source", ["jtop", "tegrastats"])
def test_a_source_that_was_asked_for_and_is_not_there_is_reported(tmp_path, source):
    with Monitor(make_board(tmp_path).root, source) as monitor:
        assert monitor.measures_power
    assert f"{source} could not be used (the board is read from --root), so sysfs took over." in (
        telemetry_note(monitor.describe())
    )


def test_none_measures_nothing_and_says_so(tmp_path):
    with Monitor(make_board(tmp_path).root, "none") as monitor:
        always = (0, time.monotonic())
    assert (monitor.summary(*always), monitor.events(*always)) == ({}, {})
    assert monitor.steady_power_mw(*always) is None
    assert monitor.describe()["unknown"]["swap"] == "telemetry was turned off"


def test_an_unknown_source_is_bad_input(tmp_path):
    with pytest.raises(InputError, match="auto, jtop, sysfs, tegrastats, nvml, none"):
        Monitor(Folder(tmp_path).root, "smi")


def test_the_standard_library_is_enough():
    code = "import jetbench.telemetry, jetbench.telemetry.tegrastats_line"
    environment = {**os.environ, "PYTHONPATH": str(CHECKOUT)}
    assert subprocess.call([sys.executable, "-S", "-c", code], env=environment) == 0
