"""The search, over candidates whose true cost is known."""

import random
from types import SimpleNamespace

from jetbench.measure.observer import Observer
from jetbench.measure.workers import Clock
from jetbench.record import Metric, Result
from jetbench.runtimes.needs import Situation
from jetbench.tune.budget import Budget
from jetbench.tune.candidates import CANDIDATES, Candidate
from jetbench.tune.search import Search


class NoisyScreener:
    def __init__(self, true_ms, chance, noise=0.06):
        self.order = []
        self._draw = lambda name: true_ms[name] * chance.lognormvariate(0, noise)

    def screen(self, candidate, budget):
        metrics = {"latency_p50_ms": Metric(self._draw(candidate.name))}
        return Result("m", candidate.name, metrics=metrics, details={"accuracy": {}})

    def subject(self, candidate, final):
        result = Result("m", candidate.name)
        subject = SimpleNamespace(
            is_going=True, outcome=result, readings=[], results=lambda: [result]
        )

        def trial(label):
            self.order.append(candidate.name)
            figures = {"latency_p50_ms": self._draw(candidate.name)}
            subject.readings.append(SimpleNamespace(figures=figures, facts={}))

        subject.trial = trial
        return subject


def searched(true_ms, seed=0, may_lose_precision=False):
    screener, clock = NoisyScreener(true_ms, random.Random(seed)), Clock(Observer())
    search = Search(screener, "latency", Budget(clock, 1000), clock, may_lose_precision)
    first, *others = (
        Candidate(n, "", "", precision="half" if "16" in n else "full") for n in true_ms
    )
    search.begin(first)
    for candidate in others:
        search.screen(candidate)
    return search.decide(runs=6).name, search, screener.order


def test_clear_losers_are_dropped_and_finalists_take_turns_with_the_baseline():
    winner, search, order = searched({"base": 10, "slow": 8, "good": 2})
    assert winner == "good"
    assert order == ["base", "good", "good", "base"] * 3
    speedup = search.results["good"].metrics["speedup"]
    assert speedup.low < 5 < speedup.high


def test_luck_seldom_makes_a_winner_of_candidates_that_are_no_better():
    equal = dict.fromkeys(["base", *"abcdefgh"], 10)
    assert sum(searched(equal, seed)[0] != "base" for seed in range(300)) <= 300 * 0.05


def test_reduced_precision_wins_only_where_it_may():
    costs = {"base": 10, "plain": 5, "fp16": 1}
    assert searched(costs)[0] == "plain"
    assert searched(costs, may_lose_precision=True)[0] == "fp16"


def obstacles(tensorrt, capability, own=()):
    facts = {
        "gpu": {"capability": capability},
        "tensorrt": tensorrt,
        "onnxruntime": ["CPUExecutionProvider"],
    }
    stack = {"tensorflow": {"version": "2.7.0", "is_tensorrt_build": True}}
    survey = SimpleNamespace(facts=facts, stack=stack, has=lambda _: True, is_own=own.__contains__)
    situation = Situation(survey, "saved_model", "gpu", True)
    return {each.name: each.obstacle(situation) for each in CANDIDATES if each.obstacle(situation)}


def test_on_a_jetson_each_candidate_that_cannot_run_has_its_reason():
    assert set(obstacles("8.5.2", [8, 7])) == {"tf.function", "onnx-cuda", "onnx-tensorrt-fp16"}
    nano = obstacles("8.2.1", [5, 3])
    assert "compute capability 7.0" in nano["mixed-precision"]
    assert "no Polygraphy for TensorRT 8.2.1" in nano["tensorrt-fp16"]
    assert "tensorrt-fp16" not in obstacles("8.2.1", [5, 3], own=["polygraphy"])
