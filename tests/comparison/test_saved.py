import json
import random

import pytest

from jetbench import InputError, Result
from jetbench.api.comparing import compare
from jetbench.cli.status import status_of
from jetbench.report.document import document
from jetbench.report.formats.junit import render_junit
from jetbench.report.formats.prometheus import render_prometheus
from jetbench.report.formats.terminal import render_terminal
from tests.record.made_up import damaged, record_with, result_with
from tests.support.reports import in_full


@pytest.fixture
def compared(tmp_path):
    def save_and_compare(a, b, **options):
        for name, record in (("a.json", a), ("b.json", b)):
            saved = record if isinstance(record, dict) else record.to_dict()
            (tmp_path / name).write_text(json.dumps(saved))
        return compare(tmp_path / "a.json", tmp_path / "b.json", **options)

    return save_and_compare


@pytest.mark.parametrize(
    "figures, options, verdict",
    [
        ({"latency_p50_ms": 12.0}, {}, "slower"),
        ({"latency_p50_ms": 12.0}, {"threshold_pct": 30}, "same"),
        ({"latency_p50_ms": 8.0}, {}, "faster"),
        ({"latency_p50_ms": 10.5}, {}, "inconclusive"),
        ({"latency_p50_ms": 10.0, "load_s": 8.0}, {}, "same"),
        ({"latency_p50_ms": 10.0, "load_s": 8.0}, {"metric": "load_s"}, "slower"),
        ({"load_s": 8.0}, {}, "slower"),
        ({"throughput_per_s": 80.0}, {"metric": "throughput_per_s"}, "slower"),
    ],
)
def test_the_verdict_follows_the_metric_and_the_threshold(compared, figures, options, verdict):
    record = compared(record_with(), record_with(result_with(**figures)), **options)
    assert record.details["verdict"] == verdict
    assert status_of(record, "error") == (verdict == "slower")


def test_the_report_opens_with_the_ratio_and_names_what_differs(compared):
    after = record_with(result_with("net.tflite", "tflite", latency_p50_ms=15.0))
    after.board["power_mode"]["name"] = "5W"
    text = in_full(compared(record_with(), after))
    assert text.startswith("B is slower than A, by more than 5%: its latency_p50_ms is 1.500 times")
    assert "power mode MAXN 5W" in text and "variant signature tflite" in text


def test_a_gain_in_one_model_does_not_hide_an_open_verdict_on_another(compared):
    before = record_with(result_with("a"), result_with("b"))
    after = record_with(result_with("a", latency_p50_ms=5), result_with("b", latency_p50_ms=10.5))
    details = compared(before, after).details
    verdicts = [match["verdict"] for match in details["comparison"]["matches"]]
    assert (verdicts, details["verdict"]) == (["faster", "inconclusive"], "inconclusive")


def test_without_trials_the_intervals_decide(compared):
    before, after = record_with(), record_with(result_with(latency_p50_ms=12.0))
    after.results[0].details.clear()
    assert compared(before, after).details["verdict"] == "slower"


def test_suites_are_matched_by_model_and_the_worst_decides(compared):
    before = record_with(result_with("x"), result_with("y"), result_with("gone"), command="run")
    after = record_with(result_with("y", latency_p50_ms=20.0), result_with("x"), command="run")
    details = compared(before, after).details
    verdicts = {match["model"]: match["verdict"] for match in details["comparison"]["matches"]}
    assert (details["verdict"], verdicts) == ("slower", {"x": "same", "y": "slower"})
    assert [name.split()[0] for name in details["comparison"]["left_out"]] == ["gone"]


def test_a_suites_frame_rate_is_held_against_that_of_infer(compared):
    nightly = record_with(command="run")
    nightly.results[0].details["settings"] = {"fps": "30.0", "cold": "False"}
    assert compared(nightly, record_with(method={"fps": 30})).details["verdict"] == "same"
    with pytest.raises(InputError, match="with --fps 30 and .* without --fps"):
        compared(nightly, record_with())


def test_a_model_that_failed_in_b_fails_the_comparison(compared):
    failed = Result("y", "signature", status="failed", reason="It crashed.")
    before = record_with(result_with("x"), result_with("y"))
    assert status_of(compared(before, record_with(result_with("x"), failed)), "error") == 3


@pytest.mark.parametrize(
    "after, options, message",
    [
        (record_with(result_with(batch=8)), {}, "nothing alike.*batch 1.*batch 8"),
        (record_with(result_with(shape=(1, 9))), {}, r"\[1, 8\].*\[1, 9\].*not the same work"),
        (record_with(method={"fps": 30}), {}, "without --fps and .* with --fps 30"),
        (record_with(method={"cold": True}), {"metric": "load_s"}, "with --cold, so"),
        (record_with(), {"metric": "ready_s"}, "has no ready_s. It has latency_p50_ms"),
        (record_with(), {"metric": "load"}, "Did you mean load_s"),
        (record_with(), {"threshold_pct": float("nan")}, "threshold"),
        (record_with(), {"runs": 3}, "runs cannot apply"),
        (record_with(comparison={"matches": []}), {}, "a comparison already"),
        (record_with(Result("n", "v", status="failed", reason="OOM.")), {}, "not measured. OOM"),
        (record_with(Result("n", "v"), command="inspect"), {}, "inspect, with no timings"),
    ],
)
def test_unlike_records_are_refused_with_the_reason(compared, after, options, message):
    with pytest.raises(InputError, match=message):
        compared(record_with(), after, **options)


def test_a_damaged_record_is_refused_or_compared_but_never_crashes(compared):
    chooser, sound, outcomes = random.Random(0), record_with(method={}).to_dict(), set()
    for _ in range(1000):
        sides = [sound, {**sound, **_as_table(damaged(sound, chooser))}]
        chooser.shuffle(sides)
        try:
            record = compared(*sides)
        except InputError:
            outcomes.add("refused")
            continue
        outcomes.add(json.loads(record.to_json())["verdict"])
        assert render_terminal(document(record)) and render_junit(record)
        assert render_prometheus(record)
    assert {"refused", "same"} <= outcomes


def _as_table(value):
    return value if isinstance(value, dict) else {"results": value}
