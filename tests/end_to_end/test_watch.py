import json
import os
import signal
import subprocess

import pytest

from tests.support.boards import make_board
from tests.support.cli import CHECKOUT, alarms, command_line, jetbench, record_of, refusal


def test_input_output_and_the_exit_status_pass_through():
    done = jetbench("watch", "--", "sh", "-c", "cat; echo oops >&2; exit 7", stdin=b"no newline")
    assert (done.returncode, done.stdout) == (7, "no newline")
    assert done.stderr.startswith("oops\nsh ran for")


def test_with_json_the_programs_output_goes_to_stderr():
    done = jetbench("watch", "--json", "--", "echo", "--json", "hello")
    assert json.loads(done.stdout)["exit_status"] == 0
    assert done.stderr == "--json hello\n"


def test_its_log_is_read_from_either_stream_and_findings_leave_its_status_alone():
    script = (
        "echo 'ValueError: Unknown layer: Functional'; printf 'ARM64 does not support NUMA' >&2"
    )
    record, status = record_of("watch", "--", "sh", "-c", script)
    assert [found["id"] for found in record["findings"] if found["id"] != "busy-machine"] == [
        "model-newer-than-runtime",
        "noise-numa",
    ]
    assert status == 0


def test_a_killed_program_gives_the_shells_status_and_the_memory_verdict():
    record, status = record_of("watch", "--", "sh", "-c", "kill -KILL $$")
    assert (status, alarms(record), record["bottleneck"]["kind"]) == (137, {"oom-kill"}, "memory")


@pytest.mark.parametrize("name", ["TERM", "INT", "USR1"])
def test_a_signal_reaches_the_program_which_decides_the_status(name):
    script = f"trap 'exit 42' {name}; echo ready; while :; do sleep 0.05; done"
    running = subprocess.Popen(
        command_line("watch", "--", "sh", "-c", script),
        cwd=str(CHECKOUT),
        stdout=subprocess.PIPE,
        start_new_session=True,
    )
    assert running.stdout.readline() == b"ready\n"
    running.send_signal(getattr(signal, f"SIG{name}"))
    assert running.wait(30) == 42


def test_a_terminal_stays_a_terminal():
    ours, theirs = os.openpty()
    command = command_line("watch", "--", "sh", "-c", "test -t 1 && test -t 2")
    assert subprocess.call(command, cwd=str(CHECKOUT), stdout=theirs, stderr=theirs) == 0
    os.close(ours), os.close(theirs)


def test_the_board_is_sampled_while_it_runs(tmp_path):
    board = make_board(tmp_path, "orin-nx")
    board.set_gpu_load(92)
    record, _ = record_of("watch", "--root", board.path, "--", "sleep", "1")
    assert record["results"][0]["metrics"]["gpu_load_pct"]["value"] == 92
    assert (record["bottleneck"]["kind"], alarms(record)) == ("gpu", set())


def test_no_command_or_a_missing_one_is_bad_usage():
    assert "Give the command" in refusal("watch", "--")
    assert "Cannot run no-such-program" in refusal("watch", "--", "no-such-program")
