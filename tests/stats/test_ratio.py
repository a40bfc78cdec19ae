import math
import random

import pytest
from scipy import stats

from jetbench.record import Metric
from jetbench.stats.ratio import paired_ratio, unpaired_ratio, verdict_of
from jetbench.stats.student import student_quantile


@pytest.mark.parametrize("freedom", [1, 1.3, 2, 2.5, 3, 4, 7, 9.67, 30, 999, 1998])
@pytest.mark.parametrize("confidence", [0.95, 0.995, 0.99995])
def test_the_quantile_is_scipys(freedom, confidence):
    expected = stats.t.ppf((1 + confidence) / 2, freedom)
    assert student_quantile(freedom, confidence) == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("seed", range(5))
def test_a_bound_lies_where_scipys_tests_give_five_percent(seed):
    chooser = random.Random(seed)
    a, b = ([chooser.gauss(0, spread) for _ in range(6)] for spread in (0.05, 0.2))
    for ratio_of, test in (
        (paired_ratio, stats.ttest_rel),
        (unpaired_ratio, lambda *sides: stats.ttest_ind(*sides, equal_var=False)),
    ):
        for bound in ratio_of([*map(math.exp, a)], [*map(math.exp, b)])[1:]:
            assert test(a, [log - math.log(bound) for log in b]).pvalue == pytest.approx(0.05)


def test_pairing_cancels_drift():
    assert paired_ratio([1, 2, 4], [1.5, 3, 6]) == pytest.approx((1.5, 1.5, 1.5))


def test_one_process_gives_no_interval():
    for ratio in (paired_ratio([2], [3]), unpaired_ratio([2], [3, 3])):
        assert ratio == (pytest.approx(1.5), None, None)
        assert verdict_of(ratio, 0.05) == "inconclusive"


@pytest.mark.parametrize(
    "low, high, verdict, mirrored",
    [
        (1.06, 1.3, "slower", "faster"),
        (1.04, 1.3, "inconclusive", "inconclusive"),
        (1.01, 1.04, "same", "same"),
        (0.9, 1.1, "inconclusive", "inconclusive"),
    ],
)
def test_the_whole_interval_decides(low, high, verdict, mirrored):
    assert verdict_of(Metric(low, low, high), 0.05) == verdict
    assert verdict_of(Metric(1 / low, 1 / high, 1 / low), 0.05) == mirrored
