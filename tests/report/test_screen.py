"""What the terminal shows by default."""

import pytest

from jetbench.causes import catalogue, finding
from jetbench.cli import parse
from jetbench.comparison.profiles import frame_ratio
from jetbench.comparison.question import Question
from jetbench.comparison.saved import Saved, compare_saved
from jetbench.record import Finding, Metric
from jetbench.record.reading import read_record
from jetbench.record.types.profile import STAGES
from jetbench.report.blocks import Table, Text
from jetbench.report.document import document
from jetbench.report.formats.terminal import fitted, render_terminal
from jetbench.report.screen import LINES, screen
from jetbench.report.sections.profile import profile_sentence
from jetbench.stats.ratio import paired_ratio, runs_to_decide, verdict_of
from tests.record.made_up import gate, record_with, result_with
from tests.released.frozen import FROZEN
from tests.support.reports import in_full, on_screen

RECORDS = [*sorted(FROZEN.glob("records/*.json")), FROZEN / "tuned/record.json"]
METHOD = {"cold": False, "fps": 30, "device": None, "memory_growth": True, "idle_power_mw": None}


def paced(**figures):
    usual = {"throughput_per_s": 30, "duty_pct": 50, "load_s": 1}
    result = result_with()
    result.metrics = {name: Metric(value) for name, value in {**usual, **figures}.items()}
    result.details.update(calls_per_process=578, fewest_calls=301, runs=2, inputs=[])
    return record_with(result, method=METHOD)


@pytest.mark.parametrize("path", [p for p in RECORDS if "fix" not in p.name], ids=lambda p: p.name)
def test_every_command_fits_a_screen_with_its_answer_first_and_one_table(path):
    record = read_record(path)
    blocks = screen(record)
    assert isinstance(blocks[0], Text) and blocks[0] == document(record)[0]
    assert len(render_terminal(blocks).splitlines()) <= LINES
    tables = [each for each in blocks if isinstance(each, Table)]
    assert len(tables) <= 1
    for table in tables:
        lines = render_terminal([table]).splitlines()
        assert len(lines) == len(table.rows) + bool(table.header) and max(map(len, lines)) <= 80


def test_of_many_findings_the_worst_is_whole_and_none_goes_unnamed():
    record = record_with()
    record.results = []
    record.findings = [finding(name, "Seen.") for name in list(catalogue())[:25]]
    blocks = screen(record)
    assert next(each for each in blocks if isinstance(each, Finding)) == record.findings[0]
    assert all(each.id in on_screen(record) for each in record.findings)
    assert len(render_terminal(blocks).splitlines()) <= LINES + 5


def test_long_names_are_cut_where_they_still_differ():
    rows = [[f"{'detector-' * 12}{n}", *["10.00 (8.90 to 11.10)"] * 3] for n in "ab"]
    lines = render_terminal([fitted(Table([], rows))]).splitlines()
    assert len(set(lines)) == len(lines) == 2 and max(map(len, lines)) == 80
    assert lines[0].count("10.00 (8.90 to 11.10)") == 3


def test_a_night_of_many_models_shows_its_worst_figures():
    gates = [gate("same", model=f"net{n}") for n in range(40)] + [gate("slower", model="culprit")]
    gates = [{**each, "baseline_runs": 10} for each in gates]
    night = {"run": "r1", "board_id": "b", "store": "s", "night": {}, "threshold": 0.05}
    record = record_with(**night, gates=gates, verdict="slower", changes=[], budgets=[])
    [table] = [each for each in screen(record) if isinstance(each, Table)]
    assert len(table.rows) == 12 and table.rows[-1][0] == "culprit"


@pytest.mark.parametrize(
    "figures, opening, why",
    [
        ({"latency_p50_ms": 10, "dropped_frames_pct": 0}, "keeps", "drops none"),
        ({"latency_p50_ms": 33.8, "dropped_frames_pct": 1.4}, "does not keep", "a call takes 33.8"),
        (
            {"latency_p50_ms": 10, "latency_p90_ms": 90, "dropped_frames_pct": 20},
            "does not keep",
            "one call in ten takes 90.0 ms",
        ),
        (
            {"latency_p50_ms": 10, "woken_late_pct": 15, "dropped_frames_pct": 20},
            "does not keep",
            "the calls fit. The process also waited for a CPU core 15% of the time",
        ),
    ],
)
def test_a_frame_rate_is_answered_first_and_by_the_calls_that_decide(figures, opening, why):
    text = on_screen(paced(**figures))
    assert text.startswith(f"net {opening} 30 frames a second") and why in text


def test_a_missing_tail_is_put_down_to_the_process_that_lacked_the_calls():
    record = paced(latency_p50_ms=10, latency_p90_ms=12, dropped_frames_pct=0)
    assert "needs 368 calls in each process, and one made 301" in in_full(record)


def test_an_open_verdict_says_what_is_ruled_out_and_what_deciding_takes():
    sides = [record_with(result_with()) for _ in "ab"]
    for side in sides:
        side.results[0].details["trials"] = [{"latency_p50_ms": ms} for ms in (9.7, 10, 10.3)]
    record = compare_saved(Saved("a", sides[0]), Saved("b", sides[1]), Question(None, 5))
    assert "B is within 8% of A either way. Deciding would take about --runs 4" in on_screen(record)


@pytest.mark.parametrize("truth", [1.0, 1.08, 0.9])
def test_as_many_pairs_as_it_asks_for_do_decide(truth):
    def ratio(pairs):
        return paired_ratio([1] * pairs, [truth * 1.08 ** (-1) ** n for n in range(pairs)])

    runs = runs_to_decide(ratio(6), 6, 0.05, 1000)
    assert verdict_of(ratio(runs + runs % 2), 0.05) != "inconclusive"
    assert verdict_of(ratio(runs // 4 * 2), 0.05) == "inconclusive"


def test_a_run_too_short_for_blocks_still_decides_a_huge_change_and_no_small_one():
    moment = {"over_time": [{"t_s": 0.1, "frames_per_s": 600}]}
    verdicts = [verdict_of(frame_ratio(moment, moment, ratio), 0.05) for ratio in (20, 1.5)]
    assert verdicts == ["slower", "inconclusive"]


def test_the_most_that_tuning_can_gain_leaves_out_the_saving_of_inputs():
    stages = {**dict.fromkeys(STAGES, 0), "model": 8, "output": 1, "waiting": 1}
    profile = {"stages": stages, "keeps_up": False, "threads": [], "lines": []}
    profile["models"] = [{"style": "predict"}]
    result = result_with(frames_per_s=100)
    assert "could gain 9.0x at most" in profile_sentence(profile, result, saving_ms=1)


def test_each_command_that_points_to_details_takes_it():
    assert parse(["history", "baseline", "--details"]).details
