import json
import os
import shutil
import signal
import subprocess
import sys

import pytest

from tests.record.made_up import record_with, result_with
from tests.support.cli import CHECKOUT, command_line, findings_by_id, jetbench, record_of
from tests.support.scripted import scripted_model

BACKEND = "PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION"


def changes(record):
    return {each["what"]: (each["before"], each["after"]) for each in record["changes"]}


@pytest.mark.once
def test_two_models_are_measured_and_what_differs_is_listed(models):
    a, b = models / "frozen.pb", models / "model.tflite"
    record, status = record_of("compare", a, b, "--runs=1", "--duration=0.1", "--fail-on=never")
    assert (status, record["verdict"]) == (0, "inconclusive")
    old, new = (result["metrics"]["latency_p50_ms"]["value"] for result in record["results"])
    ratio = record["comparison"]["matches"][0]["metrics"]["latency_p50_ms"]["ratio"]
    assert ratio == {"value": pytest.approx(new / old)}
    assert changes(record)["variant"] == ("frozen-graph", "tflite")
    assert "model file" in changes(record)


def test_each_side_runs_in_its_own_interpreter_and_environment(tmp_path):
    model, wrapper = scripted_model(tmp_path, on_call="return feed"), tmp_path / "python"
    wrapper.write_text(f'#!/bin/sh\necho "${BACKEND}" >>"$0.log"\nexec {sys.executable} "$@"\n')
    wrapper.chmod(0o755)
    record, status = record_of(
        *("compare", model, "--python-b", wrapper, "--env-b", f"{BACKEND}=python"),
        *("--metric", "load_s", "--runs", "1"),
    )
    assert changes(record)["protobuf backend"][1] == "python"
    assert "model file" not in changes(record)
    assert [result["runs"] for result in record["results"]] == [1, 1]
    # The probe of the stack, the warm-up, the one trial, and comparing the answers.
    assert (tmp_path / "python.log").read_text().split() == ["python"] * 4
    assert (status, "protobuf-pure-python" in findings_by_id(record)) == (1, True)


def test_a_side_that_fails_is_named_and_gives_no_ratio(models, tmp_path):
    done = jetbench("compare", scripted_model(tmp_path, on_load="os.abort()"), models / "mixed")
    assert done.returncode == 3
    assert done.stdout.startswith("A (scripted) failed.")
    assert "times A's" not in done.stdout


def test_ctrl_c_gives_a_record_and_status_130(tmp_path):
    os.mkfifo(str(tmp_path / "started"))
    model = scripted_model(tmp_path, f"open({str(tmp_path / 'started')!r}, 'w'); time.sleep(600)")
    command = command_line("compare", model, model, "--json")
    with subprocess.Popen(command, cwd=str(CHECKOUT), stdout=subprocess.PIPE) as process:
        subprocess.run(["cat", str(tmp_path / "started")], timeout=300)
        process.send_signal(signal.SIGTERM)  # As SIGINT, which a background job may ignore.
        record = json.loads(process.communicate()[0])
    assert (process.returncode, record["verdict"]) == (130, "inconclusive")


def test_a_slower_record_exits_with_1_whatever_its_name(tmp_path):
    (tmp_path / "before").write_text(record_with().to_json())
    (tmp_path / "after").write_text(record_with(result_with(latency_p50_ms=12.0)).to_json())
    sides = tmp_path / "before", tmp_path / "after"
    assert jetbench("compare", *sides, "--html", tmp_path / "page.html").returncode == 1
    assert "B is slower than A" in (tmp_path / "page.html").read_text(encoding="utf-8")
    assert jetbench("compare", *sides, "--threshold", "30%").returncode == 0


@pytest.mark.parametrize(
    "words, message",
    [
        ("{0}/m.tflite", "Give a second model"),
        ("{0}/m.tflite {0}/absent", "absent does not exist"),
        ("{0}/m.tflite {0}/r.json", "Give two of a kind"),
        ("{0}/m.tflite --env-b FAST", "NAME=VALUE"),
        ("{0}/m.tflite --env-b =1", "cannot be set"),
        ("{0}/m.tflite --python-b /absent/python", "no Python interpreter"),
        ("{0}/m.tflite {0}/m.tflite --batch 1,2", "one batch size"),
        ("{0}/r.json {0}/r.json --threshold 0.05", "write 5% or 0.05%"),
        ("{0}/r.json {0}/r.json --threshold -3", "above 0"),
    ],
)
def test_bad_usage_is_explained(models, tmp_path, words, message):
    shutil.copy(str(models / "model.tflite"), str(tmp_path / "m.tflite"))
    (tmp_path / "r.json").write_text(record_with().to_json())
    done = jetbench("compare", *words.format(tmp_path).split())
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
