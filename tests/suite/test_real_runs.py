"""The real command, with the real stack."""

import json

import pytest

from tests.fix.machine import Jetson
from tests.support.cli import command_line, findings_by_id, jetbench, record_of
from tests.support.scripted import scripted_model

SLOW_PROTOBUF = {"PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION": "python"}
# Real protobuf, with a gap between its backends that no other load on the machine can close.
PARSING = """
from google.protobuf.descriptor_pb2 import FileDescriptorSet
for _ in range(20):
    FileDescriptorSet.FromString(b"\\n\\x03\\n\\x01a" * 10_000)
time.sleep(0.15)
"""


@pytest.mark.once
def test_healthy_runs_pass_and_then_pure_python_protobuf_is_slower(tmp_path):
    """Other tests run meanwhile, so the suite tolerates a busy machine and a wide swing."""
    config = tmp_path / "suite.yaml"
    model = {"path": str(scripted_model(tmp_path, PARSING)), "measure": "load-time"}
    keys = {"runs": 2, "gate": "load_s", "threshold": "40%", "busy_above": "100%"}
    config.write_text(json.dumps({"models": [model], "store": "history.sqlite", **keys}))
    healthy = [record_of("run", config) for _ in range(2)]
    assert [status for _, status in healthy] == [0, 0]
    assert healthy[0][0]["verdict"] == "no-baseline"

    record, status = record_of("run", config, "--fail-on", "never", env=SLOW_PROTOBUF)
    assert (status, record["verdict"]) == (1, "slower"), record["gates"]
    assert (record["changes"][0]["what"], record["changes"][0]["after"]) == (
        "protobuf backend",
        "python",
    )
    assert "protobuf-pure-python" in findings_by_id(record)


@pytest.mark.once
def test_with_no_config_the_built_in_model_is_timed_and_its_reports_are_saved(tmp_path):
    options = ["--runs", 1, "--store", tmp_path / "store", "--reports", tmp_path / "reports"]
    done = jetbench("run", *options)
    assert done.returncode == 0, done.stderr
    assert done.stdout.startswith("Verdict: ") and "\n  built-in-model  " in done.stdout
    markdown = next((tmp_path / "reports").glob("*.md")).read_text()
    assert all(part in markdown for part in ("built-in-model takes", "Start-up (", "Calls ("))
    assert sorted(path.suffix for path in (tmp_path / "reports").iterdir()) == [".json", ".md"]


@pytest.mark.once
def test_a_held_mode_lasts_for_the_run_only_and_a_broken_budget_always_fails(tmp_path):
    nano, config = Jetson(tmp_path, "nano", mode=1), tmp_path / "suite.yaml"
    model = {
        "path": str(scripted_model(tmp_path)),
        "measure": "load-time",
        "budgets": {"ready_s": 0},
    }
    board = {"power_mode": "MAXN", "clocks_pinned": True, "hold": True}
    keys = {"runs": 1, "store": "history.sqlite", "busy_above": "100%", "board": board}
    config.write_text(json.dumps({"models": [model], **keys}))
    before = nano.state()
    done = nano.run(command_line("run", config, "--json", "--fail-on", "never"))
    measured_on = json.loads(done.stdout)["board"]
    assert (measured_on["power_mode"]["name"], measured_on["clocks_pinned"]) == ("MAXN", True)
    assert nano.state() == before and done.returncode == 1
