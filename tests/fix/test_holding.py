import pytest

from tests.fix.machine import Jetson
from tests.fix.test_board_changes import NOTICE

HOLDING = """
import os, signal, subprocess, sys, time
from jetbench.board import read_board
from jetbench.board.opening import open_root
from jetbench.fix.hold import hold
from jetbench.fix.journal import pending_notice
with hold(open_root(None), {mode!r}, {pin}):
    board = read_board(open_root(None))
    print(board["power_mode"]["id"], board["clocks_pinned"], pending_notice(), flush=True)
    {then}
"""


def hold(jetson, mode="maxn", pin=True, then="pass"):
    return jetson.python(HOLDING.format(mode=mode, pin=pin, then=then))


def ended_by(name):
    return f"os.kill(os.getpid(), signal.{name}); time.sleep(600)"


@pytest.mark.parametrize("then", ["pass", "1 / 0", ended_by("SIGINT"), ended_by("SIGTERM")])
def test_the_board_comes_back_however_the_block_ends(nano, then):
    before = nano.state()
    done = hold(nano, then=then)
    assert done.stdout == "0 True None\n" and (done.returncode == 0) == (then == "pass")
    assert nano.state() == before


def test_after_a_kill_the_undo_is_offered_and_spares_earlier_fixes(nano, bare):
    nano.fix("clocks-not-pinned", "--apply", "--yes", *bare)
    fixed = nano.state()
    hold(nano, then=ended_by("SIGKILL"))
    notice = nano.python(NOTICE).stdout
    assert "power-mode" in notice and "fix --undo" in notice
    nano.fix("--undo")
    assert nano.state() == fixed


def test_the_next_hold_does_not_take_a_killed_one_for_the_owners_choice(nano):
    before = nano.state()
    hold(nano, then=ended_by("SIGKILL"))
    assert hold(nano).stdout == "0 True None\n"
    assert nano.state() == before


def test_a_board_that_is_in_that_state_already_is_left_alone(nano):
    assert hold(nano, mode=1, pin=False).stdout == "1 False None\n"
    assert nano.calls() == []


def test_a_failed_pin_takes_the_mode_back_too(nano):
    before = nano.state()
    nano.set_tools(faulty_call=4, fault="nothing")
    done = hold(nano)
    assert not done.stdout and "the clocks are not pinned" in done.stderr
    assert nano.state() == before


@pytest.mark.parametrize("mode, said", [("50w", "needs a reboot"), ("turbo", "It has MAXN (0)")])
def test_a_mode_out_of_reach_is_refused(tmp_path, mode, said):
    orin = Jetson(tmp_path, "agx-orin", mode=2)
    assert said in hold(orin, mode).stderr and orin.calls() == []


@pytest.mark.once
def test_a_second_command_may_not_change_the_board_meanwhile(nano):
    done = hold(nano, then="subprocess.run([sys.executable, '-m', 'jetbench', 'fix', '--undo'])")
    assert "Another jetbench command" in done.stderr
