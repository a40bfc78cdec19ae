import pytest

from jetbench.record import Metric, Result
from jetbench.rules.engine import judge
from tests.support.records import record_from

IDS = (
    "thermal-throttling",
    "over-current",
    "swap-thrash",
    "busy-machine",
    "telemetry-gap",
    "gpu-load-misread",
)
ORIN = {"is_jetson": True, "throttle_temp_c": 99.0}
COOL = {"max_temp_c": 71.0, "gpu_load_pct": 80.0}


def judged(*trials, board=ORIN, metrics=COOL, device="gpu", **changes):
    telemetry = {
        "requested": "auto",
        "sources": [{"name": "sysfs", "rate_hz": 10.0}],
        "switches": [],
        "gaps": [],
        "unavailable": {"jtop": "no jtop service is running"},
        "cores": 6,
        "unknown": {},
        **changes,
    }
    result = Result(
        "model",
        "signature",
        device=device,
        metrics={name: Metric(value) for name, value in {"latency_p50_ms": 9, **metrics}.items()},
        details={"events": list(trials)},
    )
    record = record_from("infer", board=board, results=[result], details={"telemetry": telemetry})
    return judge(record, only=IDS)


def only_finding(record):
    assert record.unchecked == []
    (found,) = record.findings
    return found


def test_quiet_trials_pass_every_check():
    record = judged({}, {})
    assert (record.findings, record.unchecked) == ([], [])
    assert {passed.id for passed in record.passed} == set(IDS)


def test_throttling_names_the_device_and_the_trials():
    event = {"throttling": {"devices": ["cpufreq-cpu0"], "seconds": 2.5}}
    found = only_finding(judged({}, event, event))
    assert (found.id, found.severity) == ("thermal-throttling", "warning")
    assert "cpufreq-cpu0 held clocks down for 5.0 s in 2 of 3 trials" in found.evidence


@pytest.mark.parametrize("celsius, severity", [(95, "info"), (98.5, "warning")])
def test_heat_at_the_limit_counts_even_if_no_cooling_device_shows_it(celsius, severity):
    found = only_finding(judged({}, metrics={**COOL, "max_temp_c": celsius}))
    assert (found.id, found.severity) == ("thermal-throttling", severity)


def test_over_current_alarms_are_added_up():
    found = only_finding(judged({"over_current": {"oc3": 2}}, {"over_current": {"oc3": 5}}))
    assert (found.id, "oc3 by 7" in found.evidence) == ("over-current", True)


@pytest.mark.parametrize(
    "mib, window_s, expected", [(300, 20, ["swap-thrash"]), (2, 0.5, []), (40, 3600, [])]
)
def test_only_heavy_swapping_is_thrashing(mib, window_s, expected):
    record = judged({"swap": {"in_mib": 0, "out_mib": mib, "window_s": window_s}})
    assert [found.id for found in record.findings] == expected


@pytest.mark.parametrize("cpu_pct, severity", [(90, "info"), (380, "warning")])
def test_another_program_is_a_warning_once_it_takes_half_the_cores(cpu_pct, severity):
    found = only_finding(judged({"busy_processes": [{"name": "cc1plus", "cpu_pct": cpu_pct}]}))
    assert (found.id, found.severity) == ("busy-machine", severity)
    assert f"cc1plus ({cpu_pct}%)" in found.evidence


def test_what_could_not_be_seen_is_unchecked_rather_than_passed():
    kinds = ("throttling", "over_current", "swap", "busy_processes", "gpu_load_pct")
    record = judged({}, metrics={}, unknown=dict.fromkeys(kinds, "it is hidden"))
    assert {item.id for item in record.unchecked} == set(IDS) - {"telemetry-gap"}
    assert all(item.reason.endswith("it is hidden") for item in record.unchecked)


def test_a_laptop_without_a_gpu_is_not_asked_for_a_jetsons_sensors():
    unknown = dict.fromkeys(("throttling", "over_current", "gpu_load_pct"), "none")
    record = judged({}, board={"is_jetson": False}, metrics={}, device="cpu", unknown=unknown)
    assert (record.findings, record.unchecked) == ([], [])


def test_a_lost_source_is_told_with_its_reason_and_the_gap():
    switch = {"at_s": 12.2, "from": "jtop", "to": "sysfs", "reason": "it froze"}
    gap = {"at_s": 10.4, "seconds": 1.8, "reason": "jtop: it froze"}
    found = only_finding(judged({}, switches=[switch], gaps=[gap], unavailable={}))
    assert (found.id, found.severity) == ("telemetry-gap", "info")
    assert found.evidence == (
        "jtop stopped after 12 s (it froze), so sysfs took over. Samples are missing for 1.8 s."
    )
