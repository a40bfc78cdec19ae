import random

import pytest

from jetbench.stats import calls_needed, mean_with_interval, percentile


def test_the_interval_is_students():
    metric = mean_with_interval([4.0, 5.0, 6.0])
    assert metric == pytest.approx((5, 5 - 4.3027 / 3**0.5, 5 + 4.3027 / 3**0.5), rel=1e-4)


def test_one_process_has_no_interval():
    assert mean_with_interval([4.0]).to_dict() == {"value": 4.0}


def test_the_interval_holds_the_true_mean_95_times_in_100():
    chance = random.Random(0)
    metrics = [mean_with_interval([chance.gauss(10, 0.6) for _ in range(5)]) for _ in range(2000)]
    assert sum(m.low <= 10 <= m.high for m in metrics) / 2000 == pytest.approx(0.95, abs=0.015)


def test_percentiles_go_by_nearest_rank():
    assert [percentile(range(1, 201), p) for p in (0, 50, 90, 99, 100)] == [1, 100, 180, 198, 200]


def test_a_tail_needs_enough_calls_to_bound_it():
    assert (calls_needed(90), calls_needed(99)) == (36, 368)
