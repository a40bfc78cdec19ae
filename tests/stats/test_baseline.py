import math
import random

import pytest

from benchmarks.gate_simulation import Board, false_alarms, share_caught
from jetbench.stats.baseline import Past, judge_night
from jetbench.stats.nights import joining, night_of
from jetbench.stats.ratio import overall_verdict


def steady(value):
    return [value * factor for factor in (0.99, 1.0, 1.01)]


def past_of(*values):
    nights = [night_of(steady(value)) for value in values]
    return Past([nights[index] for index in joining(nights)], nights[-20:])


def verdict(past, first, again=None):
    return judge_night(past, steady(first), steady(again) if again else [], 0.05, 3).verdict


def test_a_healthy_board_raises_at_most_one_false_alarm_in_a_hundred_runs():
    assert false_alarms(Board(), 1000) <= 0.01


def test_nine_in_ten_slowdowns_of_a_fifth_are_caught():
    assert share_caught(Board(), 0.2, 500) >= 0.9


@pytest.mark.parametrize("board", [Board(nights=1), Board(nights=1, processes=1), Board(nights=3)])
def test_a_young_baseline_catches_a_doubling_and_keeps_the_false_alarm_rate(board):
    assert share_caught(board, 1.0, 300) >= 0.95
    assert false_alarms(board, 600) <= 0.01


def test_nothing_is_slower_until_measuring_again_agrees():
    past = past_of(*[1] * 10)
    assert judge_night(past, steady(2), [], 0.05, 3).wants_more
    assert verdict(past, 2) == verdict(past, 2, again=1) == "inconclusive"
    assert verdict(past, 2, again=2) == "slower"
    assert (verdict(past, 1), verdict(past, 0.5)) == ("same", "faster")


def test_more_processes_cannot_average_away_the_difference_between_nights():
    past = past_of(*[1, 1.08] * 5)
    assert judge_night(past, steady(1.12) * 100, steady(1.12) * 100, 0.05, 3).verdict != "slower"


@pytest.mark.parametrize("healthy_nights", [1, 2, 5, 10])
def test_a_lasting_regression_never_becomes_the_baseline(healthy_nights):
    dice = random.Random(healthy_nights)
    values = [v * math.exp(dice.gauss(0, 0.01)) for v in [1] * healthy_nights + [1.2] * 25]
    past = past_of(*values)
    assert len(past.baseline) == healthy_nights and verdict(past, 1.2, again=1.2) == "slower"


def test_a_creep_of_half_a_percent_a_night_is_caught():
    past = past_of(*(1.005**night for night in range(30)))
    assert verdict(past, 1.005**30, again=1.005**30) == "slower"


def test_a_slow_first_night_does_not_hide_later_regressions():
    assert verdict(past_of(3, 1, 1.01, 0.99), 2, again=2) == "slower"


def test_one_stalled_process_does_not_move_a_night():
    assert night_of([1, 1, 1, 1, 50]).level == 0


def test_the_worst_gate_decides_the_run():
    assert overall_verdict(["same", "faster", "slower", "no-baseline"], "none") == "slower"
    assert overall_verdict(["no-baseline", "same"], "none") == "same"
    assert overall_verdict(["faster", "inconclusive"], "none") == "inconclusive"
    assert overall_verdict(["no-baseline"], "none") == "none"
    assert overall_verdict([], "no-baseline") == "no-baseline"
