import math
import random

import pytest

from jetbench.stats.ratio import paired_ratio, verdict_of
from jetbench.stats.sequential import MOST_PAIRS
from tests.comparison.simulated_sides import THRESHOLD, Machine, shares


def machine(**options):
    return Machine(random.Random(1), **options)


@pytest.mark.parametrize("trouble", [{}, {"noise": 0.2}, {"drift": 0.02}, {"outliers": 0.05}])
def test_a_model_is_hardly_ever_slower_than_itself(trouble):
    assert shares(1.0, 1000, **trouble)["slower"] <= 0.005


@pytest.mark.parametrize("budget_s", [20, 1000])
def test_measuring_on_keeps_the_error_of_a_single_look_even_at_the_threshold(budget_s):
    times = 3000
    found = shares(1 + THRESHOLD, times, budget_s)
    for share, promised in ((found["slower"], 0.025), (1 - found["covered"], 0.05)):
        assert share <= promised + 2 * math.sqrt(promised / times)  # The simulation's own error.


def test_looking_after_every_pair_would_not():
    chooser, alarms = random.Random(0), 0
    for _ in range(300):
        pairs, _ = Machine(chooser).compare(1 + THRESHOLD, runs=MOST_PAIRS)
        looks = (paired_ratio(pairs.a[:n], pairs.b[:n]) for n in range(3, MOST_PAIRS + 1))
        alarms += any(verdict_of(ratio, THRESHOLD) == "slower" for ratio in looks)
    assert alarms / 300 > 0.08


def test_a_quarter_more_work_is_caught_long_before_the_most_pairs():
    found = shares(1.25, 500)
    assert found["slower"] >= 0.99
    assert found["pairs"] < 12


def test_a_quiet_board_needs_fewer_pairs_than_a_noisy_one():
    quiet, noisy = shares(1.0, 200, noise=0.005), shares(1.0, 200, noise=0.06)
    assert min(quiet["same"], noisy["same"]) >= 0.95
    assert quiet["pairs"] < 5 and noisy["pairs"] > 20


def test_the_sides_alternate_in_going_first_and_a_fixed_count_is_kept():
    board = machine(noise=0.001)
    assert board.compare(2.0, runs=5)[1] == "runs"
    assert board.order == "ABBAABBAAB"


@pytest.mark.parametrize("budget_s, took_s", [(21, 20), (1, 6), (1000, 2 * MOST_PAIRS)])
def test_an_open_verdict_ends_within_the_budget_but_has_three_pairs(budget_s, took_s):
    board = machine(noise=1.0)
    board.compare(1 + THRESHOLD, budget_s=budget_s)
    assert board.elapsed_s == took_s


def test_ctrl_c_keeps_the_whole_pairs():
    sequence, ending = machine(interrupt_at=5).compare(1.0)
    assert (ending, len(sequence.a), len(sequence.b)) == ("interrupted", 2, 2)
