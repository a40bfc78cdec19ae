"""Whichever command measures, the rules that its figures allow are run."""

import json
import sys

import pytest

import jetbench
from jetbench.rules.engine import judge
from tests.fix.machine import Jetson
from tests.support.boards import make_board
from tests.support.cli import CHECKOUT, command_line, findings_by_id, record_of
from tests.support.reports import on_screen
from tests.support.schema import well_typed
from tests.support.scripted import scripted_model


@pytest.mark.once
def test_a_tuning_reports_throttling_and_a_gap_in_its_telemetry(models, tmp_path):
    board = make_board(tmp_path)
    board.set_throttling(1)
    options = ("--root", board.path, "--telemetry", "jtop", "--runtime", "tflite")
    options += ("--goal", "startup", "--runs", 1)
    record, status = record_of("tune", models / "model.tflite", "--out", tmp_path / "out", *options)
    assert status == 0
    assert {"thermal-throttling", "telemetry-gap"} <= set(findings_by_id(record))
    assert json.loads((tmp_path / "out/record.json").read_text())["findings"] == record["findings"]


def test_a_tuning_reports_a_busy_machine_but_not_the_faults_that_its_result_escapes():
    record = jetbench.read_record(CHECKOUT / "tests/released/format-1/tuned/record.json")
    record.stack["protobuf"]["backend"] = "python"
    record.results[0].details["events"][0]["busy_processes"] = [{"name": "slam", "cpu_pct": 800}]
    found = {each.id: each for each in judge(record).findings}
    assert "slam (800%)" in found["busy-machine"].evidence
    assert "protobuf-pure-python" not in found


@pytest.mark.once
def test_power_modes_are_judged_but_the_mode_is_no_fault(tmp_path):
    nano = Jetson(tmp_path, "nano", mode=1)
    nano.board.set_throttling(1)
    options = ("--power-modes", "--max-latency", 1e-9, "--runs", 1, "--json")
    done = nano.run(command_line("tune", scripted_model(tmp_path), *options))
    assert done.stdout, done.stderr
    found = findings_by_id(well_typed(json.loads(done.stdout)))
    assert {"thermal-throttling", "clocks-not-pinned", "no-mode-meets-latency"} <= set(found)
    assert "power-mode" not in found


def test_a_live_comparison_has_every_alarm_that_infer_has(tmp_path):
    board = make_board(tmp_path)
    board.set_mode(2, pinned=False)
    model = scripted_model(tmp_path, on_call="time.sleep(0.02)")
    options = {"runs": 1, "duration_s": 0.2, "fps": 500, "telemetry": "none"}
    options.update(root=board.path, python=sys.executable)
    records = jetbench.infer(model, **options), jetbench.compare(model, model, **options)
    alone, compared = ({f.id for f in record.findings if f.fails()} for record in records)
    assert {"power-mode", "clocks-not-pinned", "frames-dropped"} <= compared == alone
    assert records[0].unchecked == records[1].unchecked
    assert "B does not keep 500 frames a second" in on_screen(records[1])


@pytest.mark.once
def test_a_live_comparison_names_an_op_of_b_that_has_no_gpu_kernel(models):
    sides = models / "matmul_float32", models / "matmul_int32"
    record, _ = record_of("compare", *sides, "--runs", 1, "--duration", 0.1)
    assert "MatMul on int32" in findings_by_id(record)["op-without-gpu-kernel"]["evidence"]
