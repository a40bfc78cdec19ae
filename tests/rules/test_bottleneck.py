"""Verdicts that need a GPU, from records as a GPU would give them."""

import pytest

from jetbench.causes import finding
from jetbench.record import Metric, Record, Result
from jetbench.rules.bottleneck import add_bottleneck


def verdict(cpu_ops_ms=0.1, device="gpu", causes=(), is_jetson=True, method=None, **figures):
    ops = [
        {"op": "Conv2D", "device": "gpu", "count": 50, "ms": 2.0},
        {"op": "Where", "device": "cpu", "count": 1, "ms": cpu_ops_ms},
    ]
    figures = {"latency_p50_ms": 10, "cpu_cores": 1.0, **figures}
    metrics = {name: Metric(value) for name, value in figures.items()}
    result = Result(
        "m", "signature", device=device, metrics=metrics, details={"trace": {"ops": ops}}
    )
    record = Record("infer", board={"is_jetson": is_jetson}, results=[result])
    record.details["method"] = method or {}
    record.findings = [finding(cause, "", severity="warning") for cause in causes]
    return add_bottleneck(record).details["bottleneck"]


@pytest.mark.parametrize(
    "facts, kind",
    [
        ({"gpu_load_pct": 95}, "gpu"),
        ({"gpu_load_pct": 27, "duty_pct": 30}, "gpu"),
        ({"gpu_load_pct": 95, "causes": ["thermal-throttling"]}, "throttling"),
        ({"gpu_load_pct": 30, "causes": ["swap-thrash"]}, "memory"),
        ({"gpu_load_pct": 30, "cpu_ops_ms": 6}, "cpu-fallback"),
        ({"gpu_load_pct": 0, "device": "cpu"}, "cpu-fallback"),
        ({"gpu_load_pct": 95, "device": "cpu"}, "cpu-fallback"),
        ({"gpu_load_pct": 0, "device": "cpu", "method": {"device": "cpu"}}, "cpu"),
        ({"device": "cpu", "is_jetson": False}, "cpu"),
        ({"gpu_load_pct": 12}, "python-overhead"),
        ({"gpu_load_pct": 12, "cpu_cores": 0.2}, "undecided"),
        ({"gpu_load_pct": 65}, "undecided"),
        ({}, "undecided"),
    ],
)
def test_the_verdict_follows_the_evidence(facts, kind):
    assert verdict(**facts)["kind"] == kind


def test_a_fallback_names_its_costliest_op_and_a_missing_meter_is_not_read_as_idle():
    assert verdict(cpu_ops_ms=6)["evidence"] == (
        "Ops on the CPU took 60% of a call; the costliest is Where."
    )
    assert verdict()["evidence"].startswith("GPU load was not measured")
