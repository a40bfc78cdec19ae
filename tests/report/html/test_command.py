import subprocess
import sys

import pytest

from jetbench.api.reporting import write_report
from jetbench.errors import InputError
from jetbench.report.html import render_html
from tests.report.html.records import infer_record
from tests.support.boards import make_board
from tests.support.cli import CHECKOUT, jetbench


@pytest.fixture
def saved(tmp_path):
    path = tmp_path / "record.json"
    path.write_text(infer_record(model="caf\xe9.h5").to_json())
    return path


def test_a_saved_record_gives_the_page_that_its_command_gave(tmp_path):
    record, first, second = (tmp_path / name for name in ("r.json", "1.html", "2.html"))
    board = make_board(tmp_path)
    board.unpin()
    jetbench("doctor", "--quick", "--root", board.path, "--save", record, "--html", first)
    assert jetbench("report", record, "--html", second).returncode == 0
    assert first.read_bytes() == second.read_bytes()
    assert b"clocks-not-pinned" in second.read_bytes()


def test_the_page_is_utf_8_whatever_the_locale(saved, tmp_path):
    done = jetbench("report", saved, saved, "--html", tmp_path / "p.html", env={"LC_ALL": "C"})
    assert (done.returncode, done.stdout) == (0, "")
    assert "2. caf\xe9.h5 on Jetson Nano".encode() in (tmp_path / "p.html").read_bytes()


def test_a_damaged_record_is_named_and_no_page_is_written(saved, tmp_path):
    saved.write_text(saved.read_text()[:200])
    done = jetbench("report", saved, "--html", tmp_path / "p.html")
    assert done.returncode == 2 and "record.json" in done.stderr and "Traceback" not in done.stderr
    assert not (tmp_path / "p.html").exists()


def test_the_page_never_replaces_its_record(saved):
    before = saved.read_bytes()
    done = jetbench("report", saved, "--html", saved)
    assert done.returncode == 2 and "would replace the record" in done.stderr
    assert saved.read_bytes() == before


def test_without_its_libraries_it_says_what_to_do(saved, tmp_path):
    command = [sys.executable, "-S", "-m", "jetbench", "report", saved, "--html", tmp_path / "p"]
    done = subprocess.run(list(map(str, command)), cwd=str(CHECKOUT), stderr=subprocess.PIPE)
    assert done.returncode == 2 and b"A page needs Jinja2" in done.stderr


def test_the_function_takes_one_record_and_names_a_place_it_cannot_write(tmp_path):
    record = infer_record()
    write_report(record, tmp_path / "p.html")
    assert (tmp_path / "p.html").read_bytes() == render_html([record]).encode()
    with pytest.raises(InputError, match="could not be saved as .*nowhere"):
        write_report(record, tmp_path / "nowhere" / "p.html")
