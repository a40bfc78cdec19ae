"""The search, over candidates whose true cost is known."""

import random
from types import SimpleNamespace

import pytest

from jetbench.measure.clock import Clock
from jetbench.measure.company import Crowded
from jetbench.measure.observer import Observer
from jetbench.measure.results import metrics_of
from jetbench.measure.settings import Settings
from jetbench.record import Record, Result
from jetbench.report.sections.tune import tune_blocks
from jetbench.runtimes.catalogue import CANDIDATES
from jetbench.runtimes.description import Candidate, Conditions
from jetbench.runtimes.installed import Installed
from jetbench.tune.options import TuneOptions
from jetbench.tune.search import Search

MEMORY = {"peak_rss_mib": 100, "memory_drop_mib": 100}


@pytest.fixture(autouse=True)
def no_room_for_two(monkeypatch):
    """These candidates have no processes, so they take turns."""

    def refuse(bench):
        raise Crowded("there is no room")

    monkeypatch.setattr("jetbench.measure.side_by_side.Company", refuse)


class NoisyRunner:
    """A name with "wild" in it has five times the noise."""

    def __init__(self, true_ms, chance, noise):
        self.order = []
        self._true_ms, self._chance, self._noise = true_ms, chance, noise

    def _draw(self, name):
        ms = self._true_ms[name] * self._chance.lognormvariate(
            0, self._noise * (1 + 4 * ("wild" in name))
        )
        return {"latency_p50_ms": ms, "throughput_per_s": 1000 / ms, **MEMORY}

    def try_once(self, candidate, is_baseline=False):
        metrics = metrics_of([self._draw(candidate.name)])
        error = {"full": 1e-7, "half": 0.01}[candidate.precision]
        return Result("m", candidate.name, metrics=metrics, details={"accuracy": {"error": error}})

    def measurement(self, candidate, final):
        result, readings = Result("m", candidate.name), []

        def trial(label):
            self.order.append(candidate.name)
            readings.append(SimpleNamespace(figures=self._draw(candidate.name), device="cpu"))
            result.metrics = metrics_of([each.figures for each in readings])
            result.details["runs"] = len(readings)

        return SimpleNamespace(
            is_going=True, outcome=result, readings=readings, results=lambda: [result], trial=trial
        )


def searched(true_ms, seed=0, may_lose_precision=False, runs=6, noise=0.06, fps=None):
    runner = NoisyRunner(true_ms, random.Random(seed), noise)
    bench = SimpleNamespace(settings=Settings(runs=runs, fps=fps), clock=Clock(Observer()))
    job = SimpleNamespace(bench=bench, options=TuneOptions(), builds=SimpleNamespace(spent_s=0))
    job.may_be_coarser = may_lose_precision
    first, *others = (
        Candidate(n, "", "", precision="half" if "16" in n else "full") for n in true_ms
    )
    search = Search(job, runner, first)
    search.begin()
    for candidate in others:
        search.try_once(candidate)
    return search.decide().name, search, runner.order


def answer_of(search, winner, **more):
    tuning = {"goal": "latency", "metric": "latency_p50_ms", "checked_samples": 8, "out": "out"}
    tuning.update(search.outcome, arguments=["tune", "m", "--runs=2", "--out", "out"], **more)
    record = Record("tune", details={"tuning": {**tuning, "baseline": "base", "winner": winner}})
    record.results = search.ranked(Candidate(winner, "", ""))
    return tune_blocks(record)[0].text


def test_clear_losers_are_dropped_and_finalists_alternate_with_the_baseline():
    winner, search, order = searched({"base": 10, "slow": 8, "good": 2})
    assert winner == "good"
    assert order == ["base", "good", "good", "base"] * 3
    speedup = search.results["good"].metrics["speedup"]
    assert speedup.low < 5 < speedup.high


@pytest.mark.parametrize("runs, noise", [(6, 0.06), (1, 0.06), (1, 0.2), (None, 0.06)])
def test_luck_seldom_makes_a_winner_of_candidates_that_are_no_better(runs, noise):
    equal = dict.fromkeys(["base", *"abcdefgh"], 10)
    winners = [searched(equal, seed, runs=runs, noise=noise)[0] for seed in range(300)]
    assert sum(winner != "base" for winner in winners) <= 300 * 0.05


@pytest.mark.parametrize(
    "runs, good_ms, expected, is_proven",
    [(1, 2, "good", False), (1, 7, "base", False), (6, 7, "good", True)],
)
def test_one_process_takes_only_a_large_gain_and_never_calls_it_proven(
    runs, good_ms, expected, is_proven
):
    winner, search, _ = searched({"base": 10, "good": good_ms}, runs=runs)
    answer = answer_of(search, winner)
    assert winner == expected
    assert (" wins" in answer, "no gain is proven" in answer) == (is_proven, not is_proven)


def test_reduced_precision_wins_only_where_it_may():
    costs = {"base": 10, "plain": 5, "fp16": 1}
    assert searched(costs)[0] == "plain"
    assert searched(costs, may_lose_precision=True)[0] == "fp16"


@pytest.mark.parametrize("runs", [1, 6])
def test_luck_seldom_trades_the_answers_for_a_precision_that_is_no_faster(runs):
    costs = {"base": 100, "plain": 10, "fp16 a": 10, "fp16 b": 10, "fp16 c": 10}
    winners = [searched(costs, seed, True, runs, noise=0.04)[0] for seed in range(300)]
    assert sum(winner != "plain" for winner in winners) <= 300 * 0.05


def test_a_finalist_of_reduced_precision_wins_by_a_gain_that_is_shown_and_says_its_error():
    costs = {"base": 100, "plain": 10, "fp16": 8.3}
    winner, search, order = searched(costs, may_lose_precision=True, noise=0.01)
    assert (winner, set(order)) == ("fp16", set(costs))
    search.results[winner].details.update({"precision": "half", "accuracy": {"error": 0.012}})
    assert "on 8 inputs, its outputs were up to 1.20% off" in answer_of(search, winner)


def test_the_best_finalist_wins_though_its_interval_is_the_wider():
    costs = {"base": 40, "steady": 32, "wild": 25}
    searches = [searched(costs, seed, runs=None, noise=0.04) for seed in range(100)]
    winners = [winner for winner, _, order in searches if "wild" in order]
    assert len(winners) > 80 and winners.count("wild") >= 0.95 * len(winners)


def test_a_beaten_baseline_sits_out_while_close_finalists_go_on():
    _, search, order = searched({"base": 100, "a": 10, "b": 10}, runs=None, noise=0.1)
    assert order.count("base") < 5 and order.count("a") == order.count("b") == 16
    assert len(search.outcome["tied"]) == 1


def test_a_candidate_that_was_timed_once_is_held_against_the_baselines_final_figure():
    results = searched({"base": 10, "slow": 8, "good": 2}, noise=0.1)[1].results
    base, slow = (results[name].value("latency_p50_ms") for name in ("base", "slow"))
    assert results["slow"].value("speedup") == pytest.approx(base / slow)


def test_too_few_rounds_are_said_first_with_the_command_that_goes_on():
    winner, search, _ = searched({"base": 10, "good": 8}, runs=2)
    first, command = answer_of(search, winner).splitlines()[:2]
    assert winner == "base" and first.startswith("Not decided: good looked")
    assert command == "    jetbench tune m --out out --runs 8"


@pytest.mark.parametrize(
    "fps, expected", [(5, "plain"), (30, "plain"), (70, "fp16"), (500, "fp16")]
)
def test_with_a_frame_rate_the_most_accurate_that_keeps_it_wins_or_the_nearest_miss(fps, expected):
    costs = {"base": 100, "plain": 20, "fp16": 10}
    assert searched(costs, may_lose_precision=True, fps=fps)[0] == expected


@pytest.mark.parametrize("fps, is_said", [(30, True), (70, False)])
def test_a_faster_form_that_a_frame_rate_passes_over_is_named(fps, is_said):
    costs = {"base": 100, "plain": 20, "fp16": 10}
    winner, search, _ = searched(costs, may_lose_precision=True, fps=fps)
    search.results["fp16"].details["precision"] = "half"
    assert ("fp16 looked faster" in answer_of(search, winner, fps=fps)) == is_said


def test_a_nearest_miss_is_not_said_to_have_won_by_accuracy():
    costs = {"base": 100, "plain": 20, "fp16": 10}
    winner, search, _ = searched(costs, may_lose_precision=True, fps=30)
    search.results["fp16"].details["precision"] = "half"
    answer = answer_of(search, winner, fps=500)
    assert "plain comes nearest" in answer and "less accurate" not in answer


def test_a_keras_models_gain_is_also_given_over_one_function():
    winner, search, _ = searched({"base": 1000, "tf.function": 4, "good": 1}, noise=0.001)
    assert "and of 4.0" in answer_of(search, winner) and winner == "good"


class WithPrivateCopies(Installed):
    def private_folder(self, package):
        return "packages"


def obstacles(version, capability, dla_cores=0, **found):
    release = list(map(int, version.split(".")[:2]))
    tensorrt = {"trtexec": "/bin/trtexec", "version": version, "trtexec_release": release}
    facts = {
        "gpu": {"capability": capability},
        "tensorrt": {**tensorrt, "dla_cores": dla_cores, **found},
        "onnx": {"providers": ["CPUExecutionProvider"]},
    }
    stack = {"tensorflow": {"version": "2.7.0", "is_tensorrt_build": True}}
    conditions = Conditions(WithPrivateCopies(stack, facts), "saved_model", "gpu", True)
    return {c.name: c.obstacle(conditions) for c in CANDIDATES if c.obstacle(conditions)}


def test_on_a_jetson_each_candidate_that_cannot_run_has_its_reason():
    assert set(obstacles("8.5.2", [8, 7], 2)) == {"tf.function", "onnx-cuda", "onnx-tensorrt-fp16"}
    nano = obstacles("8.2.1", [5, 3])
    assert "compute capability 7.0" in nano["mixed-precision"]
    assert ("no INT8" in nano["tensorrt-int8"], "no DLA" in nano["tensorrt-dla-fp16"]) == (
        True,
    ) * 2
    assert "tensorrt-fp32" not in nano and "tensorrt-fp16" not in nano
    assert "TensorRT 11" in obstacles("11.0.0", [11, 0])["tensorrt-fp16"]
    other = obstacles("10.3.0", [8, 7], trtexec_release=[8, 6])["tensorrt-fp32"]
    assert "is of TensorRT 8.6, and this Python's bindings are of 10.3.0" in other
