"""The real jtop service and client, on a simulated board."""

import json
import signal
import subprocess
import sys

import pytest

from jetbench.telemetry import telemetry_note
from tests.support.boards import make_board
from tests.support.cli import command_line
from tests.support.jtop_board import VERSIONS, JtopBoard, jtop_python
from tests.support.scripted import scripted_model

# Samples until the test's line comes, then until it has as many sources as that line says.
MONITOR = """
import json, sys, time
from jetbench.board.opening import open_root
from jetbench.telemetry import Monitor
from jetbench.telemetry.sources import stream
from tests.telemetry.waiting import wait_until

stream._ANSWER_LIMIT_S = float(sys.argv[2])
with Monitor(open_root(None), python=sys.argv[1]) as monitor:
    print(flush=True)
    sources = int(input())
    wait_until(lambda: len(monitor.describe()["sources"]) == sources)
    now = time.monotonic()
    print(json.dumps([monitor.summary(0, now), monitor.describe()]))
"""

each_version = pytest.mark.parametrize("version", VERSIONS)


@pytest.fixture
def board(tmp_path):
    board = make_board(tmp_path, "orin-nano")
    board.set_gpu_load(37.5)
    board.set_rails({"VDD_IN": 8000})
    return board


def start_monitor(live, python=sys.executable, answer_limit_s=20):
    argv = [sys.executable, "-c", MONITOR, python, answer_limit_s]
    monitor = live.start(argv, stdin=subprocess.PIPE)
    assert monitor.stdout.readline() == "\n"
    return monitor


def outcome(monitor, sources=1):
    print(sources, file=monitor.stdin, flush=True)
    return json.loads(monitor.stdout.readline())


def assert_sysfs_took_over(monitor, reason, sources=1):
    figures, facts = outcome(monitor, sources)
    assert (figures["gpu_load_pct"], figures["power_mw"]) == (37.5, 8000)
    (switch,) = facts["switches"]
    assert (switch["from"], switch["to"]) == ("jtop", "sysfs")
    assert reason in switch["reason"]
    return facts


@pytest.mark.parametrize(
    "version, name, rails, total_mw",
    [
        ("4.3.2", "nano", {"POM_5V_IN": 6500}, 6500),
        ("7.2.2", "agx-orin", {"VDD_GPU_SOC": 9000}, 11000),
    ],
)
def test_samples_come_through_jtop_without_its_traps(tmp_path, version, name, rails, total_mw):
    board = make_board(tmp_path, name)  # With a fake sensor, or with a rail that jtop adds twice.
    board.set_gpu_load(99.9)
    board.set_rails(rails)
    with JtopBoard(board, version) as live:
        figures, facts = outcome(start_monitor(live))
    assert telemetry_note(facts) == f"Telemetry came from jtop {version} at 2 Hz."
    assert figures.pop("ram_used_mib") > 0
    assert figures == {
        "gpu_load_pct": 99.9,
        "gpu_clock_mhz": board.spec.gpu_hz / 1e6,
        "cpu_clock_mhz": board.spec.cpu_khz / 1000,
        "emc_clock_mhz": 2133,
        "power_mw": total_mw,
        "max_temp_c": 45,
    }


@each_version
@pytest.mark.parametrize(
    "number, reason", [(signal.SIGKILL, "was lost"), (signal.SIGSTOP, "stopped sending")]
)
def test_when_the_service_dies_or_freezes_the_gap_is_reported(board, version, number, reason):
    with JtopBoard(board, version) as live:
        monitor = start_monitor(live)
        live.signal_service(number)
        facts = assert_sysfs_took_over(monitor, reason, sources=2)
    (gap,) = facts["gaps"]
    assert gap["seconds"] > 0
    assert reason in gap["reason"]


def test_a_service_that_is_frozen_from_the_start_is_given_up(board):
    with JtopBoard(board, VERSIONS[0]) as live:
        live.signal_service(signal.SIGSTOP)
        assert_sysfs_took_over(start_monitor(live, answer_limit_s=1), "no sample for 1 s")


@each_version
def test_a_service_held_at_another_rate_is_left_alone(board, version):
    holder = "import jtop; j = jtop.jtop(1.0); j.start(); print(flush=True)\nwhile j.ok(): pass"
    with JtopBoard(board, version) as live:
        live.start([live.python, "-c", holder]).stdout.readline()
        assert_sysfs_took_over(start_monitor(live), "holds it at one sample every 1 s")


@pytest.mark.parametrize("version, client", [VERSIONS, VERSIONS[::-1]])
def test_a_client_of_another_version_is_passed_over_for_one_that_matches(board, version, client):
    with JtopBoard(board, version, client) as live:
        assert_sysfs_took_over(start_monitor(live), f"service: [{version}] and client: [{client}]")
        _, facts = outcome(start_monitor(live, python=jtop_python(version)))
    assert telemetry_note(facts) == f"Telemetry came from jtop {version} at 2 Hz."


@pytest.mark.parametrize(
    "version, real", [(VERSIONS[0], False), pytest.param(VERSIONS[1], True, marks=pytest.mark.once)]
)
def test_infer_reports_the_boards_load_power_and_energy_through_jtop(
    board, models, tmp_path, version, real
):
    model = models / "cnn" if real else scripted_model(tmp_path, on_call="time.sleep(0.002)")
    options = ["--runs", 1, "--no-trace", "--json", "--fail-on", "never"]
    with JtopBoard(board, version) as live:
        done = live.run(command_line("infer", model, *options))
    assert done.returncode == 0, done.stderr
    record = json.loads(done.stdout)
    assert telemetry_note(record["telemetry"]) == f"Telemetry came from jtop {version} at 2 Hz."
    figures = {name: metric["value"] for name, metric in record["results"][0]["metrics"].items()}
    assert (figures["gpu_load_pct"], figures["max_temp_c"]) == (37.5, 45)
    assert figures["power_mw"] == pytest.approx(8000)
    expected_mj = 8000 / figures["throughput_per_s"]
    assert figures["energy_per_call_mj"] == pytest.approx(expected_mj, rel=0.02)
