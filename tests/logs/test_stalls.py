import pytest

from jetbench.logs import read_text
from tests.logs.judging import explained, ids, stamped

TEN_O_CLOCK_UTC = 1709632800  # On the day that `stamped` uses.


def epoch(second, zone_hours=0):
    return f"I0000 00:00:{TEN_O_CLOCK_UTC + second - int(zone_hours * 3600)}.000000  77 b.cc:1] x\n"


def waits(log):
    return [stall["seconds"] for stall in read_text(log)["stalls"]]


def test_the_longest_waits_come_first_and_short_ones_are_left_out():
    assert waits("".join(stamped(second, "x") for second in (0, 3, 18, 200))) == [182, 15]
    assert waits(epoch(0) + epoch(1000)) == [1000]


@pytest.mark.parametrize("zone_hours", [0, 1, -8, 5.5, 5.75])
def test_a_time_zone_between_the_two_formats_is_no_stall(zone_hours):
    assert waits(stamped(5, "x") + epoch(4, zone_hours) + stamped(6, "x")) == []
    assert waits(stamped(0, "x") + epoch(90, zone_hours) + stamped(91, "x")) == [90]


def test_a_program_that_kept_printing_did_not_stall():
    assert waits(stamped(0, "x") + "epoch done\n" * 30 + stamped(300, "x")) == []


def test_two_runs_on_different_days_are_no_stall():
    assert waits(stamped(0, "x") + stamped(0, "x").replace("03-05", "03-06")) == []


@pytest.mark.parametrize(
    "last_words, seconds, expected",
    [
        ("Adding visible gpu devices: 0", 400, ["ptx-jit"]),
        ("Adding visible gpu devices: 0", 25, ["unexplained-stall"]),
        ("Loaded TensorRT version: 8.2.1", 200, ["tftrt-runtime-build"]),
        ("Building a new TensorRT engine for TRTEngineOp_0", 200, ["tftrt-runtime-build"]),
        ("Restoring SavedModel bundle.", 70, ["unexplained-stall"]),
        ("Restoring SavedModel bundle.", 12, []),
    ],
)
def test_a_stall_is_judged_by_the_line_before_it(last_words, seconds, expected):
    assert ids(explained(stamped(0, last_words) + stamped(seconds, "done"))) == expected
