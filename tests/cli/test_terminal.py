import os
import subprocess
import sys

import pytest

from jetbench.cli import COMMANDS
from tests.support.cli import ASCII_LOCALE, CHECKOUT, command_line, jetbench

LOG = b"ValueError: Unknown layer: Caf\xc3\xa9\n"


def on_a_terminal(environment):
    ours, theirs = os.openpty()
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **environment}
    command = command_line("explain", "-")
    subprocess.run(command, cwd=str(CHECKOUT), input=LOG, stdout=theirs, env=environment)
    output = os.read(ours, 65536)
    os.close(ours), os.close(theirs)
    return output


@pytest.mark.parametrize("command", COMMANDS)
def test_each_help_has_an_example(command):
    done = jetbench(command, "--help")
    assert done.returncode == 0
    assert "example" in done.stdout and f"jetbench {command}" in done.stdout.partition("example")[2]


def test_colour_is_for_terminals_that_want_it():
    assert b"\x1b[" in on_a_terminal({})
    assert b"\x1b[" not in on_a_terminal({"NO_COLOR": "1"})
    assert "\x1b[" not in jetbench("explain", "-", stdin=LOG).stdout


def test_an_ascii_locale_does_not_stop_a_report():
    done = jetbench("explain", "-", stdin=LOG, env=ASCII_LOCALE)
    assert (done.returncode, done.stderr) == (1, "")
    assert "Caf\\xe9" in done.stdout


@pytest.mark.parametrize("options", [[], ["--json"], ["--list"]])
def test_a_closed_pipe_ends_it_quietly(options):
    reading, writing = os.pipe()
    os.close(reading)
    command = command_line("doctor", "--quick", *options)
    done = subprocess.run(command, cwd=str(CHECKOUT), stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.parametrize("level, status", [("error", 1), ("warning", 1), ("never", 0)])
def test_fail_on_sets_the_status(level, status):
    assert jetbench("explain", "-", "--fail-on", level, stdin=LOG).returncode == status


@pytest.mark.parametrize("words", ["doctor --quick", "explain retracing", "fix", "snapshot {}"])
def test_a_bare_clone_needs_only_the_standard_library(tmp_path, words):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", str(tmp_path)], check=True)
    command = [
        str(tmp_path / "bin/python"),
        "-m",
        "jetbench",
        *words.format(tmp_path / "s").split(),
    ]
    done = subprocess.run(
        command, cwd=str(CHECKOUT), env={"PATH": str(tmp_path / "bin")}, stderr=subprocess.PIPE
    )
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("words", ["infer model", "run", "history", "fix --apply --measure model"])
def test_a_bare_clone_says_what_the_other_commands_need(tmp_path, words):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", str(tmp_path)], check=True)
    command = [str(tmp_path / "bin/python"), "-m", "jetbench", *words.split()]
    done = subprocess.run(command, cwd=str(CHECKOUT), stderr=subprocess.PIPE)
    library = b"pandas" if words in ("run", "history") else b"psutil"
    assert done.returncode == 2 and library in done.stderr and b"Traceback" not in done.stderr
