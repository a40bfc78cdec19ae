import os
import subprocess
import sys

import psutil
import pytest

from jetbench.board.opening import open_root
from jetbench.telemetry import Monitor, telemetry_note
from tests.support.cli import CHECKOUT
from tests.telemetry.test_tegrastats_line import LINE
from tests.telemetry.waiting import next_window, wait_until


@pytest.fixture
def tegrastats(tmp_path, monkeypatch):
    """Puts a script on PATH in its place."""
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")

    def install(script):
        (tmp_path / "tegrastats").write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "tegrastats").chmod(0o755)

    return install


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_its_lines_become_samples_and_it_is_stopped_afterwards(tegrastats):
    tegrastats(f'[ "$*" = "--interval 200" ] && while :; do echo "{LINE}"; sleep 0.1; done')
    before = set(psutil.Process().children())
    with Monitor(open_root(None), "tegrastats") as monitor:
        figures = monitor.summary(*next_window(monitor))
    assert (figures["gpu_load_pct"], figures["power_mw"]) == (57, 7300)
    assert telemetry_note(monitor.describe()) == "Telemetry came from tegrastats at 5 Hz."
    assert set(psutil.Process().children()) <= before


def test_when_it_fails_sysfs_takes_over_and_its_last_words_are_kept(tegrastats):
    tegrastats(f'echo "{LINE}"; sleep 0.3; echo "cannot open /dev/nvmap" >&2')
    with Monitor(open_root(None), "tegrastats") as monitor:
        wait_until(lambda: monitor.describe()["gaps"])
    assert monitor.describe()["gaps"][0]["reason"] == (
        "tegrastats: its process ended, saying: cannot open /dev/nvmap"
    )
    assert "sysfs" in [source["name"] for source in monitor.describe()["sources"]]


def test_a_silent_source_and_its_children_die_with_a_killed_jetbench(tegrastats):
    tegrastats(f'trap "" HUP TERM PIPE IO; sleep 60 & echo "{LINE}"; wait')
    code = (
        "from jetbench.board.opening import open_root; from jetbench.telemetry import Monitor\n"
        "with Monitor(open_root(None), 'tegrastats'): print(flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code], cwd=str(CHECKOUT), **pipes) as jetbench:
        jetbench.stdout.readline()
        family = psutil.Process(jetbench.pid).children(recursive=True)
        jetbench.kill()
    assert len(family) == 2
    wait_until(lambda: not any(map(is_alive, family)))
