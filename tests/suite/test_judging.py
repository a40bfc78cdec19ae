from jetbench.history.store import open_store
from jetbench.record.reading import record_from_dict
from jetbench.report.sections.run import run_blocks
from jetbench.suite.config import Suite
from jetbench.suite.judging import judge_against_baselines
from tests.history.nights import filled, night


def test_a_gain_does_not_hide_an_open_verdict_and_is_still_told(tmp_path):
    path = filled(tmp_path / "store", [night(4, model=name) for name in "ab"])
    tonight, other = (record_from_dict(night(s, model=m).record) for s, m in ((1, "a"), (4.2, "b")))
    tonight.results += other.results
    tonight.details.update(night={}, store="store", budgets=[], models={})
    with open_store(str(path)) as store:
        judge_against_baselines(tonight, store, Suite())
    assert [gate["verdict"] for gate in tonight.details["gates"]] == ["faster", "inconclusive"]
    answer = run_blocks(tonight)[0].text
    assert answer.startswith("Verdict: inconclusive.")
    assert "a load_s -75%" in answer and "baseline --accept" in answer
