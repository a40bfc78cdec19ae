from pathlib import Path

import pytest

from jetbench.causes import finding
from jetbench.record import Record
from jetbench.record.contents import Holds
from jetbench.record.reading import read_record
from jetbench.rules import engine
from jetbench.rules.registry import Rule, required
from tests.support.cli import CHECKOUT


@pytest.fixture
def judged(monkeypatch):
    def judge(*checks, **options):
        rules = [Rule(cause_id, "", Holds.CHECKUP, check, bool) for cause_id, check in checks]
        monkeypatch.setattr(engine, "rules_for", lambda contents: rules)
        record = Record("doctor", board={"unknown": {"l4t": "it is hidden"}})
        return engine.judge(record, **options)

    return judge


def test_a_broken_or_blind_check_is_unchecked_and_stops_no_other(judged, monkeypatch):
    monkeypatch.delenv("JETBENCH_STRICT_RULES")
    record = judged(
        ("power-mode", lambda record: 1 / 0),
        ("ptx-jit", lambda record: required(record.board)["l4t"]),
        ("oom-kill", lambda record: "none"),
    )
    assert [each.id for each in record.passed] == ["oom-kill"]
    assert "ZeroDivisionError" in record.unchecked[0].reason
    assert record.unchecked[1] == ("ptx-jit", "it is hidden")


def test_one_cause_seen_twice_is_one_finding_with_all_that_is_known(judged):
    (found,) = judged(
        ("retracing", lambda record: finding("retracing", "first", severity="info")),
        ("retracing", lambda record: finding("retracing", "second", fix="exact", cost_s=2)),
    ).findings
    assert found[1:] == ("warning", found.title, "first\nsecond", "exact", 2)


def test_findings_of_one_severity_are_ranked_by_their_cost(judged):
    costs = {"slow-import": 6, "first-inference-warmup": 20, "tflite-cpu-only": None}
    record = judged(("x", lambda _: [finding(i, "", cost_s=cost) for i, cost in costs.items()]))
    assert [found.cost_s for found in record.findings] == [20, 6, None]


def test_a_silenced_finding_is_left_out_but_named(judged):
    record = judged(("retracing", lambda _: finding("retracing", "")), silence=["retracing"])
    assert (record.findings, record.passed, record.silenced) == ([], [], ["retracing"])


def test_under_test_a_rule_that_crashes_fails(judged):
    with pytest.raises(ZeroDivisionError):
        judged(("power-mode", lambda record: 1 / 0))


def test_every_rule_is_found_however_deep_its_folder():
    sources = Path(engine.__file__).parent.rglob("*.py")
    written = sum(path.read_text(encoding="utf-8").count("\n@rule(") for path in sources)
    assert len(engine.all_rules()) == written > 90


@pytest.mark.parametrize("name", ["doctor", "load-time", "inspect", "explain", "watch"])
def test_a_released_record_gets_the_same_findings_under_any_commands_name(name):
    record = read_record(CHECKOUT / f"tests/released/format-1/records/{name}.json")

    def outcomes():
        groups = (record.findings, record.passed, record.unchecked)
        return [{each.id for each in group} for group in groups]

    released, record.command = outcomes(), "other"
    engine.judge(record)
    assert outcomes() == released
