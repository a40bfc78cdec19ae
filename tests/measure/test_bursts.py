"""The choice of bursts, on members whose behaviour after a pause is known."""

import math
import random
from types import SimpleNamespace

import pytest

from jetbench.launch import Phase
from jetbench.measure.bursts import LENGTHS, Aim, alternate
from jetbench.measure.company import Stretch
from jetbench.stats.bursts import levelled

USUAL = Aim("latency_p50_ms", None, None, False)


class SimulatedCompany:
    """A member is a function from the seconds since its pause to a call's milliseconds."""

    def __init__(self, *members, speed=lambda now_s: 1):
        self.members, self._speed, self.now_s = list(members), speed, 0.0
        self.calls = dict.fromkeys(members, 0)

    def own_call_s(self, member):
        return member(math.inf) * self._speed(0) / 1000

    def trial_of(self, member):
        return SimpleNamespace(started=0, phases={"calls": Phase(0, 1)})

    def run(self, orders):
        [(member, order)] = orders.items()
        woken_s, latencies, self.last_order = self.now_s, [], order

        def call():
            ms = member(self.now_s - woken_s) * self._speed(self.now_s)
            self.now_s += ms / 1000
            return ms

        while self.now_s - woken_s < order["lead_s"]:
            call()
        start = self.now_s
        while not latencies or self.now_s - start < (
            order["least_s"] if len(latencies) >= order["calls"] else order["most_s"]
        ):
            latencies.append(call())
        self.calls[member] += len(latencies)
        first, middle, last = latencies[0], latencies[len(latencies) // 2], latencies[-1]
        return [Stretch(start, self.now_s, len(latencies), middle, first, last)]


def steady(ms):
    return lambda since_s: ms


def p50s(company, aim=USUAL):
    alternated = alternate(company, aim)
    return list(alternated.p50_ms.values()), alternated.length


def test_a_drift_far_larger_than_the_change_cancels():
    company = SimulatedCompany(
        steady(1), steady(1.1), speed=lambda now_s: 1.25 + math.sin(now_s) / 4
    )
    (a, b), length = p50s(company)
    assert (b / a, length) == (pytest.approx(1.1, abs=0.015), LENGTHS[0])


@pytest.mark.parametrize(
    "after_a_pause, length",
    [
        (lambda since_s: 3 if since_s < 0.005 else 1, LENGTHS[0]),  # Cold caches.
        (lambda since_s: 1 + 0.3 * max(0, 1 - since_s / 0.06), LENGTHS[1]),  # A rising clock.
        (lambda since_s: 2 if since_s < 0.5 else 1, LENGTHS[2]),  # One that steps late.
    ],
)
def test_what_a_pause_costs_is_not_measured(after_a_pause, length):
    assert p50s(SimulatedCompany(steady(1), after_a_pause)) == (pytest.approx([1, 1]), length)


@pytest.mark.parametrize("aim", [USUAL._replace(fps=30), USUAL._replace(follows_a_governor=True)])
def test_a_load_that_sets_its_own_clock_gets_the_longest_bursts(aim):
    assert p50s(SimulatedCompany(steady(1), steady(1)), aim)[1] == LENGTHS[-1]


def test_a_board_that_slows_as_the_bursts_begin_does_not_lengthen_them():
    company = SimulatedCompany(steady(1), steady(1), speed=lambda now_s: 2 if now_s else 1)
    assert p50s(company) == (pytest.approx([2, 2], rel=0.01), LENGTHS[0])


@pytest.mark.parametrize(
    "ms, noise, are_alike, has_leads",
    [(20, 0.2, True, False), (20, 0.01, True, True), (20, 0.2, False, True), (2, 0.4, True, True)],
)
def test_only_long_calls_of_one_runtime_go_without_leads_and_only_in_noise(
    ms, noise, are_alike, has_leads
):
    dice = random.Random(0)
    company = SimulatedCompany(
        steady(ms),
        steady(ms * 1.1),
        speed=lambda now_s: dice.lognormvariate(0, noise * bool(now_s)),
    )
    alternated = alternate(company, USUAL._replace(are_alike=are_alike))
    a, b = alternated.p50_ms.values()
    assert bool(company.last_order["lead_s"]) == has_leads != alternated.spared_leads
    assert b / a == pytest.approx(1.1, abs=noise / 3)


def test_a_slow_model_is_called_a_few_times_and_never_untimed():
    company = SimulatedCompany(steady(2000), steady(20))
    assert p50s(company)[0] == pytest.approx([2000, 20])
    assert company.now_s == pytest.approx(4 * company.calls[company.members[0]], rel=0.02)
    assert company.now_s < 20


def test_a_tail_gets_the_calls_that_it_needs():
    company = SimulatedCompany(steady(20), steady(20))
    p50s(company, USUAL._replace(metric="latency_p99_ms"))
    assert min(company.calls.values()) >= 368


def test_stalls_on_one_side_do_not_move_the_ratio_of_many():
    dice = random.Random(0)
    speeds = [dice.uniform(1, 2) for _ in range(100)]
    rows = [[s * (5 if n % 10 == 0 else 1), 2 * s, 3 * s] for n, s in enumerate(speeds)]
    first, second, third = levelled(rows)
    assert (second / first, third / first) == pytest.approx((2, 3))
