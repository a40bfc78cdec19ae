"""What the first release wrote must open whole."""

import csv
import json
import subprocess
import sys
from xml.etree import ElementTree

import pytest

import jetbench
from tests.released.frozen import FROZEN, frozen_json, narrowed, thawed
from tests.released.scenes import in_process

# A record's file, its command, and facts that its page must show however it is worded.
RECORDS = {
    "records/doctor.json": ("doctor", "power-mode", "32.7.4", "2.5.0"),
    "records/load-time.json": ("load-time", "protobuf-pure-python", "cnn"),
    "records/infer.json": ("infer", "predict-in-loop", "predict_on_batch", "84.3"),
    "records/failed-load.json": ("load-time", "the weights are damaged"),
    "records/inspect.json": ("inspect", "serving_default", "scores", "132"),
    "records/explain.json": ("explain", "noise-dataset-on-cpu", "MatMul"),
    "records/watch.json": ("watch", "noise-no-tensorrt"),
    "tuned/record.json": ("tune", "tflite-dynamic", "94.2"),
    "records/tune-power-modes.json": ("tune", "MODE_15W_DESKTOP", "it needs a reboot"),
    "records/compare-live.json": ("compare", "slower", "SLOW"),
    "records/compare-saved.json": ("compare", "slower", "after.json"),
    "records/run.json": ("run", "budget-broken", "robot:2"),
    "records/history.json": ("history", "robot-1", "robot-2", "robot:2"),
    "records/baseline.json": ("history", "pinned", "robot-1"),
    "records/fix-plan.json": ("fix", "nvpmodel -m 0", "jetson_clocks"),
    "records/fix-apply.json": ("fix", "nvpmodel -m 0", "2.09"),
}
PINNED = ["rb35d70fac25a", "rda0947b0415e"]
FIRST_SLOW_RUN = "r433cf5335a8b"


@pytest.mark.parametrize("name", RECORDS)
def test_a_record_is_read_with_every_value(name):
    saved, record = frozen_json(name), jetbench.read_record(FROZEN / name)
    assert record.command == RECORDS[name][0]
    assert narrowed(record.to_dict(), saved) == saved
    assert narrowed(json.loads(record.to_json()), saved) == saved


@pytest.mark.parametrize("name", RECORDS)
def test_a_record_is_reported_with_its_facts(name, tmp_path):
    assert in_process("report", FROZEN / name, "--html", tmp_path / "page.html")[0] == 0
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert [fact for fact in RECORDS[name][1:] if fact not in page] == []


def test_write_report_takes_records_and_paths_together(tmp_path):
    records = [jetbench.read_record(FROZEN / "records/infer.json"), FROZEN / "records/run.json"]
    assert jetbench.write_report(records, tmp_path / "page.html") is None
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert "predict-in-loop" in page and "budget-broken" in page


def test_a_records_values_are_in_its_attributes():
    saved = frozen_json("records/infer.json")
    record = jetbench.read_record(str(FROZEN / "records/infer.json"))
    result, finding = record.results[0], record.findings[0]
    tables = (record.board, record.stack, record.details, result.metrics, result.details)
    assert all(isinstance(table, dict) for table in tables)
    assert (record.started, record.board["l4t"]) == (saved["started"], "32.7.4")
    assert record.stack["tensorflow"]["version"] == "2.5.0"
    assert record.details["bottleneck"]["kind"] == "cpu-fallback"
    assert (result.model, result.variant, result.device) == ("cnn.h5", "tf.function", "cpu")
    assert (result.batch, result.status, result.reason) == (1, "ok", None)
    assert (result.value("latency_p50_ms"), result.details["runs"]) == (0.43565, 2)
    for thing, written in [
        (result.metrics["load_s"], saved["results"][0]["metrics"]["load_s"]),
        (finding, saved["findings"][0]),
        (record.passed[0], saved["passed"][0]),
        (record.unchecked[0], saved["unchecked"][0]),
    ]:
        assert {key: getattr(thing, key) for key in written} == written
    assert finding.id == "predict-in-loop" and finding.cost_s > 80


def test_saved_records_are_compared_to_the_same_figures(scenes):
    then, now = frozen_json("records/compare-saved.json"), scenes.play("compare-saved").record
    old, new = (each["comparison"]["matches"][0]["metrics"]["load_s"] for each in (then, now))
    assert now["verdict"] == "slower" and (new["a"], new["b"]) == (old["a"], old["b"])
    assert new["ratio"] == pytest.approx(old["ratio"], rel=1e-3)


def exported_figures():
    with (FROZEN / "export.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def assert_holds(store, rows):
    figures = jetbench.read_history(store).figures
    figures["started"] = figures["started"].dt.strftime("%Y-%m-%dT%H:%M:%SZ")
    columns = [column for column in rows[0] if column != "trials"]
    stored = [[str(value) for value in row] for row in figures[columns].values.tolist()]
    assert sorted(stored) == sorted([row[column] for column in columns] for row in rows)


def test_the_store_gives_every_figure(tmp_path):
    assert len(exported_figures()) == 35
    assert_holds(thawed("history.sqlite", tmp_path), exported_figures())


def test_the_store_gives_its_step_with_the_change_and_its_fleet(tmp_path):
    history = jetbench.read_history(thawed("history.sqlite", tmp_path))
    series = {"board_id", "model", "variant", "device", "batch", "metric"}
    assert set(history.steps) >= {*series, "run", "started", "ratio", "changes"}
    assert set(history.fleet) >= {*series, "board_kind", "value", "median", "ratio", "odd"}
    (step,) = history.steps.query("metric == 'load_s'").itertuples()
    assert (step.run, round(step.ratio)) == (FIRST_SLOW_RUN, 10)
    assert ("robot:1", "robot:2") in [(each["before"], each["after"]) for each in step.changes]
    loads = history.fleet.query("metric == 'load_s'").set_index("board_id")["value"]
    assert loads.round(2).to_dict() == {"robot-1": 0.5, "robot-2": 0.05}


def test_the_store_keeps_its_pinned_baseline(tmp_path):
    record = jetbench.baseline(thawed("history.sqlite", tmp_path), board="robot-1")
    then = {each["metric"]: each for each in frozen_json("records/baseline.json")["baselines"]}
    now = {each["metric"]: each for each in record.details["baselines"]}
    assert (now["load_s"]["kind"], now["load_s"]["runs"]) == ("pinned", PINNED)
    assert {name: now[name]["value"] for name in then} == pytest.approx(
        {name: each["value"] for name, each in then.items()}
    )


def test_a_later_run_is_judged_against_the_pinned_baseline_and_joins_the_store(scenes):
    _, record, folder = scenes.play("run")
    (gate,), (then,) = record["gates"], frozen_json("records/run.json")["gates"]
    assert record["verdict"] in ("faster", "same", "inconclusive", "slower")
    assert (gate["baseline_runs"], gate["baseline"]) == (2, pytest.approx(then["baseline"]))
    assert ("robot:1", "robot:3") in [(each["before"], each["after"]) for each in record["changes"]]
    stored = set(jetbench.read_history(folder / "history.sqlite").figures["run"])
    assert stored == {record["run"], *(row["run"] for row in exported_figures())}


def test_the_store_is_exported_as_it_was(tmp_path):
    store, then = thawed("history.sqlite", tmp_path), frozen_json("export.json")
    assert jetbench.export_history(tmp_path / "now.json", store, board="robot-2") == 1
    assert narrowed(json.loads((tmp_path / "now.json").read_text()), then) == then
    assert jetbench.export_history(tmp_path / "now.csv", store) == 7
    with (tmp_path / "now.csv").open(encoding="utf-8-sig", newline="") as file:
        assert narrowed(list(csv.DictReader(file)), exported_figures()) == exported_figures()


def test_the_csv_export_is_imported_with_every_figure_and_only_once(tmp_path):
    store = tmp_path / "new.sqlite"
    assert tuple(jetbench.import_history([FROZEN / "export.csv"], store)) == (7, 0)
    assert tuple(jetbench.import_history([FROZEN / "export.csv"], store)) == (0, 7)
    assert_holds(store, exported_figures())
    jetbench.export_history(tmp_path / "now.csv", store)
    with (tmp_path / "now.csv").open(encoding="utf-8-sig", newline="") as file:
        trials = [row["trials"] for row in csv.DictReader(file)]
    assert trials == [row["trials"] for row in exported_figures()]


def test_the_json_export_is_imported_with_its_record(tmp_path):
    store, then = tmp_path / "new.sqlite", frozen_json("export.json")
    assert tuple(jetbench.import_history([FROZEN / "export.json"], store)) == (1, 0)
    assert_holds(store, [row for row in exported_figures() if row["board_id"] == "robot-2"])
    jetbench.export_history(tmp_path / "now.json", store)
    assert narrowed(json.loads((tmp_path / "now.json").read_text()), then) == then


def test_the_saved_record_of_a_run_is_imported(tmp_path):
    store, run = tmp_path / "new.sqlite", frozen_json("records/run.json")["run"]
    assert tuple(jetbench.import_history([FROZEN / "records/run.json"], store)) == (1, 0)
    assert_holds(store, [row for row in exported_figures() if row["run"] == run])


def test_the_snapshot_gives_the_facts_and_findings_of_its_board(scenes):
    then, now = frozen_json("records/doctor.json"), scenes.play("doctor-snapshot").record
    found = {(each["id"], each["severity"]) for each in now["findings"]}
    assert found >= {(each["id"], each["severity"]) for each in then["findings"]}
    passed = {each["id"] for each in then["passed"]}
    assert {each["id"] for each in now["passed"]} >= passed and len(passed) > 20
    for part in ("name", "l4t", "power_mode", "clocks", "clocks_pinned", "memory"):
        assert narrowed(now["board"][part], then["board"][part]) == then["board"][part]
    for part in ("python", "tensorflow", "protobuf", "numpy"):
        assert narrowed(now["stack"][part], then["stack"][part]) == then["stack"][part]


def test_the_journal_is_undone_to_the_last_byte(scenes):
    status, record, _ = scenes.play("fix-undo")
    fixes = ["no-bytecode-cache", "clocks-at-boot", "clocks-not-pinned", "power-mode"]
    assert (status, record["fix"]["undone"], record["fix"]["in_force"]) == (0, fixes, [])
    assert scenes.left_by_undo == set()


@pytest.mark.once
def test_the_tuned_folder_passes_its_self_test(tmp_path):
    words = [sys.executable, "-I", str(thawed("tuned", tmp_path) / "load.py")]
    assert b"Self-test passed: tflite" in subprocess.check_output(words)


@pytest.mark.once
def test_infer_takes_the_tuned_folder(scenes):
    status, record, _ = scenes.play("infer-tuned")
    (result,) = record["results"]
    assert (status, record["model"]["format"], result["status"]) == (0, "tuned", "ok")
    assert [(each["name"], each["shape"]) for each in result["inputs"]] == [("image", [1, 8, 8, 3])]
    assert result["metrics"]["latency_p50_ms"]["value"] > 0


@pytest.mark.once
def test_tune_replaces_the_tuned_folder(scenes):
    status, record, folder = scenes.play("tune")
    assert status == 0 and record["tuning"]["goal"] == "startup"
    assert jetbench.read_record(folder / "tuned/record.json").started == record["started"]


def test_tune_takes_the_tuned_folder_for_its_own_until_a_file_is_added(scenes, tmp_path):
    out = thawed("tuned", tmp_path)
    options = {"python": scenes.python, "root": scenes.nano, "telemetry": "none"}
    # The folder is looked at first, and only then does this Python prove to have no TensorFlow.
    with pytest.raises(jetbench.InputError, match="(?i)tensorflow"):
        jetbench.tune_model(FROZEN / "cnn.h5", out, **options)
    (out / "notes.txt").write_text("mine")
    with pytest.raises(jetbench.InputError, match="notes.txt"):
        jetbench.tune_model(FROZEN / "cnn.h5", out, **options)


def test_a_configs_keys_for_the_suite_take_effect(scenes):
    _, record, folder = scenes.play("run-every-key")
    assert record["store"] == str(folder / "results/history.sqlite")
    assert record["stack"]["python"]["executable"] == str(folder / "env/bin/python")
    assert (record["telemetry"]["requested"], record["threshold"]) == ("sysfs", 0.2)
    board = record["board"]
    assert (board["power_mode"]["name"], board["clocks_pinned"]) == ("MAXN", True)
    assert {"import_s", "peak_rss_mib"} <= {gate["metric"] for gate in record["gates"]}
    assert "tensorflow-missing" in record["silenced"]
    assert (folder / "hooks.txt").read_text().split() == ["before", "after", "last"]


def test_a_configs_keys_for_a_model_take_effect(scenes):
    record = scenes.play("run-every-key").record
    detector, planner = record["results"]
    assert [(r["model"], r["runs"]) for r in record["results"]] == [("detector", 1), ("planner", 2)]
    assert "latency_p50_ms" in detector["metrics"] and "latency_p50_ms" not in planner["metrics"]
    assert (detector["samples"]["used"], detector["inputs"][0]["shape"]) == (3, [1, 2])
    method = record["models"]["detector"]["method"]
    assert (method["cold"], method["fps"], method["device"]) == (True, 100, "cpu")
    assert {budget["metric"]: budget["limit"] for budget in record["budgets"]} == {
        "import_s": 601,
        "load_s": 602,
        "first_call_s": 603,
        "ready_s": 660,
        "peak_rss_mib": 1536,
        "latency_p50_ms": 60001,
        "latency_p90_ms": 60002,
        "latency_p99_ms": 61000,
        "energy_per_call_mj": 500,
        "power_mw": 10000,
        "max_temp_c": 80,
        "dropped_frames_pct": 100,
        "throughput_per_s": 1000000,
    }


def test_a_config_gets_each_of_its_reports(scenes):
    _, record, folder = scenes.play("run-every-key")
    (dated,) = (folder / "results").glob("2*.json")
    assert jetbench.read_record(dated).details["run"] == record["run"]
    for name in ("latest.md", "latest.html", "jetbench.prom"):
        assert "planner" in (folder / "results" / name).read_text(encoding="utf-8")
    assert list(ElementTree.parse(str(folder / "results/junit.xml")).iter("failure"))
