"""Boards that draw a known power curve, behind monitors that average and hold as real ones do."""

import math
import time
from contextlib import ExitStack

import pytest

from jetbench.telemetry import MIN_POWER_WINDOW_S, Monitor
from tests.support.boards import make_board

pytestmark = pytest.mark.xdist_group("energy")

IDLE_MW, BUSY_MW, RIPPLE_MW = 5000, 14000, 4000
CALL_S = 0.05  # Power swings once in each call.
AVERAGING_S = 0.43
# Each rail's share of the board's power. Those beyond the total are traps.
SHARES = {
    "orin-nano": {"VDD_IN": 1, "VDD_CPU_GPU_CV": 0.4, "VDD_SOC": 0.2},
    "agx-orin": {"VDD_GPU_SOC": 0.5, "VDD_CPU_CV": 0.2, "VIN_SYS_5V0": 0.3, "VDDQ_VDD2_1V8AO": 0.1},
    "agx-xavier": {"GPU": 0.4, "CPU": 0.2, "SOC": 0.15, "CV": 0, "VDDRQ": 0.1, "SYS5V": 0.15},
}


def true_mw(seconds):
    if seconds < MIN_POWER_WINDOW_S:
        return IDLE_MW
    return BUSY_MW + RIPPLE_MW * math.sin(2 * math.pi * seconds / CALL_S)


def sensed_mw(seconds):
    cycle_end = seconds // AVERAGING_S * AVERAGING_S
    return sum(true_mw(cycle_end - AVERAGING_S * step / 500) for step in range(500)) / 500


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Each board's monitor, and when the idle time and then the calls began and ended."""
    boards = {name: make_board(tmp_path_factory.mktemp("energy"), name) for name in SHARES}
    with ExitStack() as stack:
        monitors = {name: stack.enter_context(Monitor(b.root)) for name, b in boards.items()}
        start, shown = time.monotonic(), None
        while time.monotonic() < start + 2 * MIN_POWER_WINDOW_S + 0.1:
            power = sensed_mw(time.monotonic() - start)
            for name, board in boards.items() if power != shown else ():
                board.set_rails({rail: power * share for rail, share in SHARES[name].items()})
            shown = power
            time.sleep(0.02)
        return monitors, start, start + MIN_POWER_WINDOW_S, time.monotonic()


@pytest.mark.parametrize("name", sorted(SHARES))
def test_energy_per_call_is_within_2_percent_in_total_and_above_idle(run, name):
    monitors, start, calls_start, end = run
    idle = monitors[name].steady_power_mw(start, calls_start)
    busy = monitors[name].steady_power_mw(calls_start, end)
    assert busy * CALL_S == pytest.approx(BUSY_MW * CALL_S, rel=0.02)
    assert (busy - idle) * CALL_S == pytest.approx((BUSY_MW - IDLE_MW) * CALL_S, rel=0.02)
    assert monitors[name].summary(calls_start, end)["power_mw"] < 0.98 * BUSY_MW  # The lag shows.


def test_a_window_that_is_too_short_or_outlasts_the_samples_has_no_steady_power(run):
    monitors, start, _, end = run
    assert monitors["orin-nano"].steady_power_mw(start, start + MIN_POWER_WINDOW_S - 0.1) is None
    assert monitors["orin-nano"].steady_power_mw(start, end + 5) is None
