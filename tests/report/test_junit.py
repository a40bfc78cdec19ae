from xml.etree import ElementTree

import pytest

from jetbench import Finding, Result
from jetbench.report.formats.junit import render_junit
from tests.record.made_up import gate, record_with, result_with


def cases(record, **options):
    root = ElementTree.fromstring(render_junit(record, **options).encode())
    for count, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error")):
        assert int(root.get(count)) == int(root[0].get(count)) == len(list(root.iter(tag)))
    return {case.get("name"): case[0] for case in root.iter("testcase")}


def test_each_gate_budget_result_and_check_is_a_case():
    found = cases(
        record_with(
            result_with(),
            Result("other", "signature", status="failed", reason="It crashed."),
            command="run",
            verdict="slower",
            gates=[gate("slower"), gate("same", "ready_s"), gate("no-baseline", "import_s")],
            budgets=[{"model": "net", "metric": "p_ms", "limit": 33, "value": 40, "met": False}],
            changes=[{"what": "protobuf backend", "before": "cpp", "after": "python"}],
        )
    )
    assert {name: body.tag for name, body in found.items()} == {
        "not slower": "failure",
        "net signature batch 1 load_s": "failure",
        "net signature batch 1 ready_s": "system-out",
        "net signature batch 1 import_s": "skipped",
        "net p_ms": "failure",
        "net signature batch 1": "system-out",
        "other signature": "error",
        "slow-import": "system-out",
        "swap-thrash": "system-out",
        "over-current": "skipped",
    }
    assert "protobuf backend: cpp -> python" in found["net signature batch 1 load_s"].text


@pytest.mark.parametrize("fail_on, tag", [("error", "system-out"), ("warning", "failure")])
def test_a_finding_fails_at_the_chosen_level(fail_on, tag):
    record = record_with()
    record.findings = [Finding("hot", "warning", "Hot", "90 C", "Cool it.")]
    assert cases(record, fail_on=fail_on)["hot"].tag == tag


def test_names_and_log_lines_stay_text():
    failed = Result(
        '<a b="&">\udcff\n', "v", status="failed", reason="]]></error>\x1b[31m\0\uffff é"
    )
    body = cases(record_with(failed))['<a b="&">\\udcff\\n v']
    assert body.text == body.get("message") == "]]></error>\\x1b[31m\\x00\\uffff é"
