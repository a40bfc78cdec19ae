import re
import time

import pytest

from jetbench.record import Record, Result
from jetbench.report.html.charts.choices import candidates, power_modes, sides
from jetbench.report.html.charts.history import fleet, trends
from jetbench.report.html.scaling import MOST_POINTS, merged
from tests.report.html.records import Page, infer_record, metrics


@pytest.fixture(scope="module")
def page():
    return Page(infer_record())


def shapes(panel, tag, kind):
    return [node for node in panel.iter(tag) if node.get("class", "").startswith(kind)]


def span(rect):
    return float(rect.get("x")), float(rect.get("x")) + float(rect.get("width"))


def tick(panel, label):
    return next(float(node.get("x")) for node in panel.iter("text") if node.text == label)


def test_each_phase_of_start_up_begins_where_the_last_ended(page):
    assert [(label, *bar[:2]) for label, bar in page.bars("Phases of start-up").items()] == [
        ("Python's start, and the rest", 0, 12.5),
        ("import", 12.5, 62.5),
        ("load", 62.5, 87.5),
        ("- protobuf parsing", 62.5, 81.2),
        ("first call", 87.5, 100),
    ]


def test_the_distribution_has_the_shares_of_the_calls_and_names_the_slowest(page):
    fast, slow = (float(r.get("height")) for r in shapes(page.panel("Share"), "rect", "bin"))
    assert fast / slow == pytest.approx(3, 0.01)
    assert "The slowest took 90.0 ms, off the axis." in page.text


def test_the_warm_up_is_marked_and_a_call_above_the_axis_is_named(page):
    panel = page.panel("Latency over time")
    assert "warm-up" in [node.text for node in panel.iter("text")]
    assert len(panel.findall(".//g[@class='series warning']//circle")) == 2
    assert "1 above the axis (up to 400 ms)" in page.text


def test_the_traced_time_is_split_by_device(page):
    assert page.bars("Time by device") == {"CPU": (0, 100, "main"), "GPU": (0, 33.3, "good")}


def test_the_sensors_share_one_time_axis_on_which_phases_and_throttling_lie(page):
    panels = [page.panel(title) for title in ("GPU load (%)", "Power (mW)", "Hottest sensor (C)")]
    calls = {span(rect) for panel in panels for rect in shapes(panel, "rect", "band main")}
    throttled = {span(rect) for panel in panels for rect in shapes(panel, "rect", "bin error")}
    assert len(calls) == 1 and throttled == calls
    ticks = (tick(panels[2], "10 s"), tick(panels[2], "20 s"))
    assert calls.pop() == pytest.approx(ticks, abs=0.3)
    assert "throttled for 3.50 s" in page.text


def test_a_sensor_that_was_not_read_has_no_plot(page):
    assert "GPU clock (MHz)" not in page.texts("h3")


def test_no_line_crosses_a_time_without_samples():
    record = infer_record()
    for row in record.results[0].details["timeline"][8:14]:
        del row["power_mw"]
    page = Page(record)
    lines = [page.panel(t).findall(".//g[@class='series main']/path") for t in ("Power", "GPU")]
    assert list(map(len, lines)) == [2, 1]


def test_a_gpu_that_stays_idle_is_drawn_as_a_line_at_zero():
    record = infer_record()
    record.results[0].details["timeline"] = [{"t_s": t, "gpu_load_pct": 0} for t in range(9)]
    (line,) = Page(record).panel("GPU load").findall(".//g[@class='series main']/path")
    assert len(set(re.findall(r"[\d.]+", line.get("d"))[1::2])) == 1


def test_thinning_keeps_a_single_spike():
    points = merged([(t, 99 if t == 4321 else 1) for t in range(10000)])
    assert len(points) <= MOST_POINTS and (4321, 99) in points and points == sorted(points)


def test_the_tuning_is_charted_by_its_goal_and_marks_the_winner():
    results = [
        Result("m", "tflite", metrics=metrics(latency_p50_ms=9, ready_s=1)),
        Result("m", "signature", metrics=metrics(latency_p50_ms=5, ready_s=8)),
        Result("m", "onnx", status="failed", reason="It gives other answers."),
    ]
    tuning = {"goal": "startup", "metric": "ready_s", "winner": "tflite", "baseline": "signature"}
    (figure,) = candidates(Record("tune", results=results, details={"tuning": tuning}))
    assert [panel.title for panel in figure.panels] == ["Start to first result"]
    assert [(bar.label, bar.end, bar.tone) for bar in figure.panels[0].bars] == [
        ("tflite", 1, "good"),
        ("signature", 8, "muted"),
    ]


def modes_record(*energies):
    modes = [
        {"name": f"{n}W", "latency_p50_ms": 10 * n, "energy_per_call_mj": mj, "chosen": n == 2}
        for n, mj in enumerate(energies, 1)
    ]
    return Record("tune", details={"power_modes": [*modes, {"name": "x", "chosen": False}]})


def test_power_modes_are_named_dots_of_latency_against_energy():
    (((plot,), _, _),) = power_modes(modes_record(300, 200))
    assert [tuple(label) for label in plot.labels] == [(20, 200, "2W"), (10, 300, "1W")]
    assert [series.tone for series in plot.series] == ["good", "main"]


def test_a_name_inside_a_plot_stays_text():
    record = modes_record(300, 200)
    for number, mode in enumerate(record.details["power_modes"]):
        mode.update(id=number, status="ok")
        mode.setdefault("energy_per_call_mj", None)
    record.details["power_modes"][0]["name"] = "</text><script>&"
    panel = Page(record).panel("Energy a call")
    assert [label.text for label in shapes(panel, "text", "label")] == ["2W", "</text><script>&"]
    assert len(list(panel.iter("circle"))) == 2


def test_power_modes_without_a_power_sensor_show_latency_alone():
    (((panel,), _, _),) = power_modes(modes_record(None, None))
    assert [bar.figure for bar in panel.bars] == ["10.0 ms", "20.0 ms"]


def test_a_comparison_shows_each_process_of_each_side():
    results = [
        Result(
            "m",
            "signature",
            metrics=metrics(load_s=1),
            details={"side": side, "trials": [{"load_s": each} for each in seconds]},
        )
        for side, seconds in (("A", [1, 2]), ("B", [3, 4]))
    ]
    comparison = {"interleaved": True, "metric": "load_s"}
    (figure,) = sides(Record("compare", results=results, details={"comparison": comparison}))
    assert [s.points for s in figure.panels[0].series] == [[(1, 1), (2, 2)], [(1, 3), (2, 4)]]


def history(nights):
    def night(n):
        return {"run": n, "started": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(n * 86400))}

    return {
        "board_id": "b",
        "model": "m",
        "variant": "v",
        "device": "gpu",
        "batch": 1,
        "metric": "latency_p50_ms",
        "points": [{**night(n), "value": 5 if n < 7 else 6} for n in range(nights)],
        "steps": [
            {
                **night(7),
                "ratio": 1.2,
                "changes": [{"what": "L4T", "before": "35.4", "after": "35.5"}],
            }
        ],
    }


def test_a_step_is_marked_on_its_night_with_what_changed():
    (figure,) = trends(Record("run", details={"history": [history(12)]}))
    (rule,) = figure.panels[0].bands
    assert (rule.start, rule.label, rule.tone) == (7 * 86400, "+20%", "error")
    assert figure.caption == "1970-01-08: +20%. Changed: L4T, 35.4 to 35.5."


def test_ten_thousand_runs_are_thinned_and_say_so():
    (figure,) = trends(Record("history", details={"history": [history(10000)]}))
    assert len(figure.panels[0].series[0].points) <= MOST_POINTS
    assert "Thinned from 10,000 points" in figure.caption


def test_the_odd_board_of_a_fleet_comes_first():
    series = {"board_kind": "Nano", "model": "m", "variant": "v", "device": "gpu", "batch": 1}
    rows = [
        {**series, "metric": "load_s", "board_id": board, "value": value, "odd": value == 1}
        for board, value in (("a", 5), ("b", 1), ("c", 6))
    ]
    (figure,) = fleet(Record("history", details={"fleet": rows}))
    bars = [(bar.label, bar.tone) for bar in figure.panels[0].bars]
    assert bars == [("b", "error"), ("c", "main"), ("a", "main")]


def test_the_history_of_a_large_fleet_fits_and_keeps_its_charts():
    trend = history(100)
    boards = [f"board {n}" for n in range(400)]
    details = {
        "store": "history.sqlite",
        "runs": [{"run": "r1", "started": "", "board_id": b, "verdict": "same"} for b in boards],
        "history": [{**trend, "board_id": board} for board in boards],
        "fleet": [
            dict(trend, board_id=b, board_kind="Nano", value=5, ratio=1, odd=False, changes=[])
            for b in boards
        ],
    }
    page = Page(Record("history", details=details))
    assert len(page.source.encode()) < 2_000_000
    assert len(page.root.findall(".//svg[@class='plot']")) == 48
    assert "48 of 400 trends" in page.text and "144 bars" in page.text
