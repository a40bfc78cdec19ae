import random

import pytest

from jetbench.stats.steps import find_steps


def noisy(levels, seed):
    dice = random.Random(seed)
    return [level * dice.lognormvariate(0, 0.028) for level in levels]


def test_steady_series_seldom_show_a_step():
    series = [noisy([1] * runs, seed) for runs in (3, 10, 60) for seed in range(100)]
    assert sum(bool(find_steps(each)) for each in series) <= 3


@pytest.mark.parametrize("seed", range(5))
def test_a_step_up_and_a_step_back_are_each_placed_at_their_first_run(seed):
    up, down = find_steps(noisy([1] * 20 + [1.3] * 10 + [1] * 15, seed))
    assert (up.start, down.start) == (20, 30) and up.ratio == pytest.approx(1.3, rel=0.06)


def test_one_odd_run_is_a_step_only_while_it_is_the_latest():
    assert [step.start for step in find_steps([1, 1.02, 3])] == [2]
    assert find_steps([1, 1.02, 3, 1.01, 1]) == []
