"""Replays each snapshot in snapshots/ against the expectations that lie beside it."""

import json
from pathlib import Path

import pytest

from tests.support.boards import make_board
from tests.support.cli import findings_by_id, jetbench, record_of

SNAPSHOTS = sorted((Path(__file__).parent / "snapshots").glob("*.snapshot.json"))


@pytest.mark.parametrize("snapshot", SNAPSHOTS, ids=lambda path: path.name)
def test_a_kept_snapshot_gives_its_expected_findings(snapshot):
    beside = snapshot.with_name(snapshot.name.replace(".snapshot.", ".expected."))
    expected = json.loads(beside.read_text())
    record, _ = record_of("doctor", "--root", snapshot)
    found = set(findings_by_id(record))
    assert {name: record["board"].get(name) for name in expected["board"]} == expected["board"]
    assert found >= set(expected["must_report"])
    assert found.isdisjoint(expected["must_not_report"])
    assert not [item for item in record["unchecked"] if "check itself failed" in item["reason"]]


def test_the_doctor_says_the_same_of_a_board_and_of_its_snapshot(tmp_path):
    board, file = make_board(tmp_path, "xavier-nx"), tmp_path / "board.json"
    board.set_mode(5, pinned=False)
    slow = {"PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION": "python", "API_TOKEN": "hunter2"}
    direct, status = record_of("doctor", "--quick", "--root", board.path, env=slow)
    assert jetbench("snapshot", file, "--quick", "--root", board.path, env=slow).returncode == 0
    board.remove("/")

    replayed, replayed_status = record_of("doctor", "--root", file)
    assert {"power-mode", "protobuf-pure-python"} <= set(findings_by_id(direct))
    assert (replayed["board"], replayed_status) == (direct["board"], status)
    for outcome in ("findings", "passed", "unchecked"):  # Their texts may hold a home path.
        assert [item["id"] for item in replayed[outcome]] == [i["id"] for i in direct[outcome]]
    assert "hunter2" not in file.read_text()
