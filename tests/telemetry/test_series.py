import sys

import pytest

from jetbench.telemetry.series import Series


def series_of(samples, keeps_peak=False):
    series = Series(keeps_peak)
    for time, value in samples:
        series.add(time, value, 0.1)
    return series


def test_the_mean_weighs_each_sample_by_the_time_it_covers():
    series = series_of([(0, 0), (1.0, 100), (1.1, 500), (1.2, 500)])
    assert series.over(0.5, 2) == pytest.approx((100 * 1.0 + 500 * 0.2) / 1.2)


def test_a_window_without_samples_has_no_value():
    assert series_of([(1, 5), (2, 5)]).over(1.2, 1.8) is None


@pytest.mark.parametrize(
    "start, end, unbroken",
    [(1, 4, True), (1, 9, False), (3, 5.9, False), (6, 11, False), (8, 12, True), (8, 15, False)],
)
def test_a_gap_breaks_the_windows_that_touch_it(start, end, unbroken):
    series = series_of((tenth / 10, 1) for tenth in range(120) if not 50 < tenth < 70)
    assert series.is_unbroken(start, end) is unbroken


def test_a_change_of_source_is_a_gap_however_short():
    series = series_of([(0.5, 1), (1.0, 1)])
    series.interrupt()
    series.add(1.4, 1, 0.1)
    assert (series.is_unbroken(0.5, 1.0 - 1e-9), series.is_unbroken(0.5, 1.4)) == (True, False)


def test_a_day_at_10_hz_stays_small_and_keeps_each_hours_mean_and_the_last_minutes_exactly():
    series = series_of((tenth / 10, tenth // 36000) for tenth in range(864000))
    assert sum(map(sys.getsizeof, vars(series).values())) < 500000
    for hour in range(24):
        assert series.over(hour * 3600, (hour + 1) * 3600) == pytest.approx(hour, abs=0.01)
    assert series.over(86100.05, 86100.15) == 23
    assert series.is_unbroken(1, 86399)


def test_merging_keeps_a_single_peak():
    series = series_of(((t / 10, 99 if t == 7 else 40) for t in range(30000)), keeps_peak=True)
    assert (series.over(0, 10), series.over(10, 3000)) == (99, 40)
