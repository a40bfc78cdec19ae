import os
import subprocess
import sys
import time

import pytest

from jetbench.board.opening import open_root
from jetbench.telemetry import Monitor, disturbances
from jetbench.telemetry.processes import OtherProcesses
from tests.support.boards import Folder, make_board

PAGES_PER_MIB = 2**20 // os.sysconf("SC_PAGE_SIZE")
TICKS_PER_S = os.sysconf("SC_CLK_TCK")
INIT = 1
HIGH_PID = 5000000  # Above any real one.


def set_process(board, pid, name, parent, seconds, flags=0, started=9):
    ticks = round(seconds * TICKS_PER_S)
    fields = f"R {parent} 1 1 0 -1 {flags} 0 0 0 0 {ticks} 0 0 0 20 0 1 0 {started} 0 0"
    board.write(f"/proc/{pid}/stat", f"{pid} ({name}) {fields}")


def test_events_belong_to_the_window_they_happened_in(tmp_path):
    board = make_board(tmp_path, "xavier-nx")
    board.set_over_current(40)
    board.write("/proc/vmstat", "pswpin 900\npswpout 900")
    set_process(board, HIGH_PID, "ffmpeg", INIT, 100)
    with Monitor(board.root) as monitor:
        start = time.monotonic()
        assert monitor.events(start, time.monotonic()) == {}
        middle = time.monotonic()
        board.set_throttling(2)
        board.set_over_current(43)
        board.write("/proc/vmstat", f"pswpin 900\npswpout {900 + 64 * PAGES_PER_MIB}")
        set_process(board, HIGH_PID, "ffmpeg", INIT, 101)
        time.sleep(0.3)
        end = time.monotonic()
        events = monitor.events(start, end)
        board.set_throttling(0)
        assert monitor.events(time.monotonic(), time.monotonic() + 0.1) == {}
    assert monitor.events(start - 9, start - 1) == {}
    assert events["throttling"]["devices"] == ["thermal-cpufreq-0"]
    assert monitor.timeline(start, end, points=1)[0]["throttled"]
    assert events["over_current"] == {"oc3": 3}
    assert events["swap"]["in_mib"] == 0
    assert events["swap"]["out_mib"] == pytest.approx(64, rel=0.2)
    assert events["busy_processes"] == [
        {"name": "ffmpeg", "cpu_pct": pytest.approx(100 / (end - middle), rel=0.3)}
    ]


def test_our_own_tree_jtop_and_the_kernel_are_not_other_programs(tmp_path):
    board = Folder(tmp_path)
    others = OtherProcesses(board.root)
    for seconds in (50, 52):
        set_process(board, os.getpid(), "python3", INIT, seconds)
        set_process(board, HIGH_PID, "worker", os.getpid(), seconds)
        set_process(board, HIGH_PID + 1, "ptxas", HIGH_PID, seconds)
        set_process(board, HIGH_PID + 2, "jtop", INIT, seconds)
        set_process(board, HIGH_PID + 3, "nvpmodel", HIGH_PID + 2, seconds)
        set_process(board, HIGH_PID + 4, "irq/79-gk20a", 2, seconds, flags=0x00208040)
        set_process(board, HIGH_PID + 5, "a) R (\x1b[2J", INIT, seconds)
        set_process(board, HIGH_PID + 6, "reused", INIT, 53 - seconds, started=seconds)
        used = others.cpu_seconds()
    assert used == {"a) R (?[2J": 2, "reused": 1}


def test_a_real_process_is_seen_unless_it_is_ours(monkeypatch):
    spin = "import time; open('/proc/self/comm', 'w').write('spinner')\n"
    spin += "while time.process_time() < 0.2: pass\nprint(flush=True); input()"
    ours, strangers = OtherProcesses(open_root(None)), OtherProcesses(open_root(None))
    ours.cpu_seconds(), strangers.cpu_seconds()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", spin], **pipes) as spinner:
        spinner.stdout.readline()
        assert "spinner" not in ours.cpu_seconds()
        with monkeypatch.context() as patch:
            patch.setattr(os, "getpid", lambda: HIGH_PID)
            assert strangers.cpu_seconds()["spinner"] >= 0.15
        spinner.communicate(b"\n")


def test_a_long_run_merges_old_events_and_loses_no_alarm(tmp_path, monkeypatch):
    monkeypatch.setattr(disturbances, "_MOST_SPANS", 8)
    board = make_board(tmp_path, "orin-nano")
    start = time.monotonic()
    watcher = disturbances.Disturbances(board.root)
    for count in range(1, 51):
        board.set_over_current(count)
        watcher.poll(even_if_early=True)
    assert watcher.between(start, time.monotonic()) == {"over_current": {"oc3": 50}}
    assert len(watcher._spans["over_current"]) <= 8
