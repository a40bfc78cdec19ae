import pytest

from tests.logs.judging import stamped
from tests.logs.test_tegrastats import sample
from tests.support.cli import findings_by_id, jetbench, record_of


@pytest.mark.parametrize("log", [b"", b"Dear diary,\nit rained.\n"])
def test_an_empty_or_unrelated_log_is_not_called_healthy(log):
    done = jetbench("explain", "-", stdin=log)
    assert done.returncode == 0
    assert "Nothing recognised" in done.stdout and "healthy" not in done.stdout


def test_an_unknown_error_among_harmless_lines_is_pointed_out():
    log = stamped(0, "ARM64 does not support NUMA") + "KeyError: 'boxes'\n"
    report = jetbench("explain", "-", stdin=log.encode()).stdout
    assert "2: KeyError: 'boxes'" in report and "No known problem" not in report


def test_a_cause_comes_with_its_line_and_fails_the_command():
    record, status = record_of("explain", "-", stdin=b"loading\nKilled\n")
    assert status == 1
    assert findings_by_id(record)["oom-kill"]["evidence"] == "Line 2:\n    2: Killed"


def test_the_report_sums_up_placement_stalls_and_tegrastats():
    placed = "Executing op Conv2D in device /job:localhost/replica:0/task:0/device:GPU:0"
    log = stamped(0, placed) + stamped(75, placed) + sample(20) + sample(60)
    report = " ".join(jetbench("explain", "-", "--details", stdin=log.encode()).stdout.split())
    for part in (
        "Conv2D GPU:0 2 0",
        "75.0 s 1 to 2",
        "GPU load (%) 40.0 20.0 60.0",
        "jetbench doctor",
    ):
        assert part in report


def test_a_cause_id_prints_the_fix_and_the_wrong_advice():
    report = " ".join(jetbench("explain", "protobuf-too-new").stdout.split())
    assert "'protobuf<3.21'" in report and "wrong advice: The message's own tip" in report
