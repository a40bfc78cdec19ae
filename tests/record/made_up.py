"""Records with chosen figures, built from the real classes."""

from jetbench.record import Finding, Passed, Record, Result, Unchecked
from jetbench.stats import mean_with_interval

_JITTER = (1.0, 1.01, 0.99, 1.005, 0.995)


def result_with(model="net", variant="signature", batch=1, shape=(1, 8), **figures):
    figures = figures or {"latency_p50_ms": 10.0, "throughput_per_s": 100.0, "load_s": 4.0}
    trials = [{name: value * jitter for name, value in figures.items()} for jitter in _JITTER]
    return Result(
        model,
        variant,
        device="gpu",
        batch=batch,
        metrics={name: mean_with_interval([trial[name] for trial in trials]) for name in figures},
        details={"trials": trials, "events": [{} for _ in trials], "inputs": [{"shape": [*shape]}]},
    )


def record_with(*results, command="infer", **details):
    record = Record(
        command,
        board={
            "is_jetson": True,
            "name": "Jetson Nano",
            "l4t": "32.7.1",
            "power_mode": {"id": 0, "name": "MAXN"},
            "clocks": {"cpus": [{"max_khz": 1479000}], "gpu": {"max_hz": 921600000}},
        },
        stack={
            "tensorflow": {"version": "2.7.0"},
            "protobuf": {"version": "3.19.6", "backend": "cpp"},
            "environment": {},
        },
        results=list(results) or [result_with()],
        details=details,
    )
    record.findings = [Finding("slow-import", "info", "Slow import", "It took 9 s.", "Wait.", 9.0)]
    record.passed = [Passed("swap-thrash", "no swapping")]
    record.unchecked = [Unchecked("over-current", "no counters")]
    return record


def gate(verdict, metric="load_s", model="net"):
    ratio = None if verdict == "no-baseline" else {"value": 1.5, "low": 1.4, "high": 1.6}
    which = {"model": model, "variant": "signature", "batch": 1, "metric": metric}
    return {**which, "verdict": verdict, "value": 6.0, "baseline": ratio and 4.0, "ratio": ratio}


def damaged(value, chooser):
    """A copy of JSON values with one of them, at any depth, replaced or removed."""
    if not isinstance(value, (dict, list)) or not value or chooser.random() < 0.15:
        return chooser.choice([None, True, -1, 0, 1e308, 1e-320, "x", [], [1], {}, {"x": []}])
    copy = value.copy()
    key = chooser.choice(list(copy) if isinstance(copy, dict) else range(len(copy)))
    if chooser.random() < 0.1:
        del copy[key]
    else:
        copy[key] = damaged(copy[key], chooser)
    return copy
