"""The program runs as it would without jetbench, and the report survives any ending."""

import json
import os
import signal
import subprocess
import sys

import pytest

from jetbench.report.sections.next_steps import command_line as printed_command
from tests.profile.programs import environment, run_in, watched, write_program
from tests.support.cli import alarms, command_line
from tests.telemetry.waiting import wait_until

LOOP = "for _ in range(10):\n    session.run(None, {'x': x})\n"
ENDLESS = "while True:\n    session.run(None, {'x': x})\n    time.sleep(0.01)\n"


@pytest.mark.parametrize(
    "ending, status",
    [
        ("sys.exit(5)", 5),
        ("os._exit(6)", 6),
        ("1 / 0", 1),
        ("os.kill(os.getpid(), 11)", 139),
        ("os.closerange(3, 999); os.execv('/bin/true', ['true'])", 0),
    ],
)
def test_any_ending_keeps_its_status_and_gives_the_report(tmp_path, ending, status):
    write_program(tmp_path, LOOP + ending)
    done = watched(tmp_path)
    assert (done.returncode, done.record["profile"]["frames"]) == (status, 8)


def test_ctrl_c_reaches_the_program_and_gives_the_report(tmp_path):
    write_program(tmp_path, LOOP + "open('began', 'w')\nthreading.Event().wait()")
    words = command_line("watch", "--json", "--", sys.executable, "app.py")
    running = subprocess.Popen(
        words, cwd=str(tmp_path), env=environment(), stdout=subprocess.PIPE, start_new_session=True
    )
    wait_until((tmp_path / "began").exists, 60)
    running.send_signal(signal.SIGINT)
    assert json.loads(running.communicate()[0])["profile"]["frames"] == 8


def test_duration_ends_a_loop_quietly_lets_it_clean_up_and_leaves_start_up_out(tmp_path):
    (tmp_path / "slow_import.py").write_text("import time\ntime.sleep(1.5)")
    write_program(
        tmp_path, "import atexit, slow_import\natexit.register(print, 'released')\n" + ENDLESS
    )
    done = watched(
        tmp_path, "--duration", 1, command=["sh", "-c", f"{sys.executable} app.py; true"]
    )
    assert (done.returncode, done.stdout) == (0, "released\n")
    assert done.record["profile"]["frames"] > 3 and "Traceback" not in done.stderr


@pytest.mark.once
def test_duration_ends_a_program_that_ignores_signals_and_blames_no_oom_kill(tmp_path):
    done = watched(tmp_path, "--duration", 0.5, command=["sh", "-c", "trap '' INT TERM; sleep 600"])
    assert (done.returncode, done.record["exit_status"], alarms(done.record)) == (0, 137, set())


SELF_PORTRAIT = """
import pickle, sys, time
class Clock:
    pause = time.sleep
Clock().pause(0)
print(sys.path, sys.argv, sys.stdin.read(), getattr(sys.modules["sitecustomize"], "MINE", None))
print(pickle.loads(pickle.dumps(time.sleep)) is time.sleep, "numpy" in sys.modules)
print(len(sys._current_frames()), sys.gettrace(), sys.getprofile(), sys.getswitchinterval())
"""


def test_the_program_sees_its_own_path_input_and_sitecustomize(tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site" / "sitecustomize.py").write_text("MINE = 'mine'\nprint('customised')")
    (tmp_path / "app.py").write_text(SELF_PORTRAIT)
    path = os.pathsep.join([str(tmp_path / "site"), environment()["PYTHONPATH"]])
    ours, plain = (
        watched(tmp_path, *options, stdin=b"typed", PYTHONPATH=path)
        for options in ([], ["--no-profile"])
    )
    assert ours.stdout == plain.stdout and "typed mine" in ours.stdout
    assert "three times" in ours.record["program"]["no_profile"]
    assert not {"program", "profile"} & set(plain.record)


def test_a_fault_in_the_agent_is_reported_and_the_program_goes_on(tmp_path):
    sabotage = "sys.modules['_jetbench_agent.agent.spans']._place = None\n"
    write_program(tmp_path, sabotage + LOOP + "print('finished')")
    done = run_in(tmp_path, "watch", "--telemetry", "none", "--", sys.executable, "app.py")
    assert (done.returncode, done.stdout) == (0, "finished\n")
    assert "A fault in jetbench" in done.stderr


def test_where_memory_cannot_be_read_the_timed_calls_still_give_the_stages(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import os\nreal = os.open\n"
        "def guarded(path, *more, **named):\n"
        "    if str(path).endswith('/mem'): raise PermissionError(13, 'Permission denied')\n"
        "    return real(path, *more, **named)\n"
        "os.open = guarded"
    )
    body = "for _ in range(20):\n    session.run(None, {'x': x})\n    time.sleep(0.02)"
    write_program(tmp_path, body)
    path = os.pathsep.join([str(tmp_path), environment()["PYTHONPATH"]])
    profile = watched(tmp_path, PYTHONPATH=path).record["profile"]
    assert "Permission denied" in profile["no_lines"] and profile["stages"]["waiting"] >= 20


def test_an_isolated_python_is_said_to_be_out_of_reach(tmp_path):
    write_program(tmp_path, LOOP)
    done = watched(tmp_path, command=[sys.executable, "-I", "app.py"])
    assert "-I" in done.record["program"]["no_profile"]


def test_a_cameras_password_is_kept_out_of_the_record(tmp_path):
    write_program(tmp_path, LOOP + "    spin(10) or 'rtsp://admin:hunter2@camera/1'")
    done = watched(tmp_path, command=[sys.executable, "app.py", "rtsp://admin:hunter2@camera/1"])
    assert "hunter2" not in json.dumps(done.record) and "admin:***@" in json.dumps(done.record)


def test_a_printed_command_is_one_line_that_a_shell_reads_back():
    words = ["printf", "%s|", "it's", "two\n    lines \\n \x1b[0m", "$(reboot)"]
    line = printed_command(*words)
    said = subprocess.check_output(["bash", "-c", line]).decode()
    assert line.isprintable() and said == "".join(f"{word}|" for word in words[2:])


@pytest.mark.parametrize(
    "options, message",
    [
        ("--duration 0", "must be above 0"),
        ("--duration nan", "must be above 0"),
        ("--use nowhere", "nowhere is none"),
        ("--no-profile --save-inputs in.npz", "cannot go with --no-profile"),
        ("--save-inputs app.py", "would replace the command's app.py"),
        ("--stacks same --save same", "would replace"),
    ],
)
def test_bad_options_are_refused_before_the_program_runs(tmp_path, options, message):
    (tmp_path / "app.py").write_text("print('ran')")
    done = run_in(tmp_path, "watch", *options.split(), "--", sys.executable, "app.py")
    assert (done.returncode, done.stdout) == (2, "") and message in done.stderr
