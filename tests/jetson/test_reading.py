"""What jetbench assumes of a board's files and tools. These change nothing."""

import shutil
import subprocess

import pytest

from jetbench.board.power_mode import parse_query
from jetbench.board.root import LiveRoot
from jetbench.board.sensors import gpu, rails
from jetbench.telemetry.tegrastats_line import parse_line
from tests.support.cli import record_of

pytestmark = pytest.mark.jetson
ROOT = LiveRoot()


@pytest.mark.parametrize(
    "fact",
    [
        "family",
        "soc",
        "l4t",
        "jetpack",
        "power_modes",
        "power_mode",
        "clocks",
        "clocks_pinned",
        "temperatures_c",
        "throttle_temp_c",
        "memory",
        "swap",
        "system_drive",
        "gpu_nodes",
        "gpu_driver_bytes",
    ],
)
def test_the_fact_can_be_read(board, fact):
    assert fact in board, board["unknown"].get(fact)


def test_nvpmodel_names_the_mode_that_its_files_do(board):
    assert parse_query(ROOT.run(["nvpmodel", "-q"]) or "") == board["power_mode"]


def test_clocks_are_in_the_units_that_their_names_say(board):
    assert 1e8 < board["clocks"]["gpu"]["max_hz"] < 3e9
    assert all(3e5 < cpu["max_khz"] < 4e6 for cpu in board["clocks"]["cpus"])


def test_temperatures_are_plausible(board):
    assert all(-30 < celsius < 120 for celsius in board["temperatures_c"].values())


def test_the_gpu_has_a_load_meter(board):
    if board.get("family") == "thor":
        pytest.skip("Thor has none in sysfs")
    assert gpu.read_load_pct(ROOT, gpu.find_load_file(ROOT)) is not None


def test_the_rails_add_up_to_a_plausible_draw(board):
    readings = rails.read_rails(ROOT, rails.find_rails(ROOT))
    if not readings:
        pytest.skip("no rail can be read: some releases need root, and some boards have none")
    assert 500 < rails.total_power_mw(readings) < 200000, readings


def test_a_line_of_tegrastats_is_understood(board):
    if not shutil.which("tegrastats"):
        pytest.skip("tegrastats is not installed")
    with subprocess.Popen(["timeout", "10", "tegrastats"], stdout=subprocess.PIPE) as tool:
        line = tool.stdout.readline().decode()
        tool.terminate()
    assert parse_line(line), line


def test_no_check_of_the_doctor_breaks_and_a_gpu_computes_rightly(board):
    record, _ = record_of("doctor")
    assert not [each for each in record["unchecked"] if "check itself failed" in each["reason"]]
    assert "gpu-not-working" not in [finding["id"] for finding in record["findings"]]
