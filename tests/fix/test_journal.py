import json
import random

import pytest

from jetbench.errors import InputError
from jetbench.fix.board_state import stored_settings
from jetbench.fix.journal import JOURNAL, parse_entries

# Boards hold journals of this format, so it must stay readable.
FORMAT_1 = b"""{"format": 1, "entries": [
 {"id": "power-mode", "kind": "board", "state": "applied",
  "before": {"mode": 1, "clocks": "/sys/demo/min_freq:5", "limits": {}}},
 {"id": "clocks-at-boot", "kind": "boot", "state": "changing", "before": {}},
 {"id": "no-bytecode-cache", "kind": "files", "state": "applied", "before": {"owner": [0, 0],
  "folders": ["/site"], "patterns": ["**/__pycache__"], "archive": "before-a.tar", "absent": []}}
]}"""


def entries_in(content):
    return parse_entries(JOURNAL.parse(content, "journal"), "journal")


def test_format_1_is_read():
    assert [entry.kind for entry in entries_in(FORMAT_1)] == ["board", "boot", "files"]


def test_a_damaged_journal_is_read_whole_or_refused():
    chance, refused = random.Random(7), 0
    for _ in range(2000):
        start = chance.randrange(len(FORMAT_1))
        filler = chance.choice([b"", b"null", b"[]", b"\xff", b"0", b'"'])
        try:
            entries = entries_in(FORMAT_1[:start] + filler + FORMAT_1[start + 3 :])
        except InputError:
            refused += 1
        else:
            assert len(entries) == 3
    assert refused > 1000


@pytest.mark.parametrize(
    "content, said", [(json.dumps({"format": 2}), "has format 2"), ("{", "cut short or not JSON")]
)
def test_a_journal_that_cannot_be_used_stops_an_undo_and_is_kept(machine, content, said):
    machine.journal.parent.mkdir()
    machine.journal.write_text(content)
    done = machine.fix("--undo")
    assert done.returncode == 2 and said in done.stderr
    assert machine.journal.read_text() == content


def test_a_real_boards_stored_clocks_are_read(field_data):
    text = (field_data / "captures/jetson-clocks-store/tx2-r32.txt").read_text()
    settings = stored_settings(text)
    assert len(settings) == len(text.split()) and settings["/sys/devices/pwm-fan/target_pwm"] == "0"
