import errno
import os

import pytest

from jetbench.board import root as root_module
from jetbench.board.opening import open_root
from jetbench.errors import InputError
from tests.support.boards import Folder


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "secret").write_text("outside")
    return Folder(tmp_path / "board")


def test_an_absolute_link_resolves_inside_the_folder(folder):
    folder.write("/etc/real/modes.conf", "inside")
    folder.link("/etc/alias", "/etc/real")
    assert folder.root.read("/etc/alias/modes.conf") == "inside"
    assert folder.root.resolve("/etc/alias/modes.conf") == "/etc/real/modes.conf"
    assert folder.root.glob("/etc/*/modes.conf") == [
        "/etc/alias/modes.conf",
        "/etc/real/modes.conf",
    ]


def test_no_path_or_link_leads_out_of_the_folder(folder, tmp_path):
    folder.link("/absolute", tmp_path / "secret")
    folder.link("/relative", "../secret")
    folder.link("/parent", "..")
    for path in ("/absolute", "/relative", "/parent/secret", "/../secret", "../secret"):
        assert folder.root.read(path) is None
        assert not folder.root.exists(path)
        assert folder.root.size(path) is None
    assert folder.root.glob("/parent/s*") == folder.root.glob("/../s*") == []


def test_a_loop_of_links_is_unreadable(folder):
    folder.link("/a", "/b")
    folder.link("/b", "a")
    assert folder.root.read("/a") is None
    assert "symbolic links" in folder.root.why_unreadable("/a")


def test_a_fifo_is_not_waited_for(folder):
    os.mkfifo(str(folder.path / "pipe"))
    assert folder.root.why_unreadable("/pipe") == "/pipe cannot be read: not a regular file"


def test_a_sleeping_sensor_gives_no_value_until_it_wakes(folder, monkeypatch):
    def asleep(descriptor, count):
        raise BlockingIOError(errno.EAGAIN, os.strerror(errno.EAGAIN))

    folder.write("/temp", 45000)
    with monkeypatch.context() as patch:
        patch.setattr(os, "read", asleep)
        assert folder.root.read_int("/temp") is None
    assert folder.root.read_int("/temp") == 45000


def test_a_file_past_the_limit_is_refused(folder, monkeypatch):
    monkeypatch.setattr(root_module, "MAX_FILE_BYTES", 2**20)
    folder.write("/large", b"x" * (2**20 + 1))
    assert "larger than 1 MiB" in folder.root.why_unreadable("/large")


@pytest.mark.parametrize(
    "content, value",
    [(b"-256000\n", -256000), (b"\xef\xbb\xbf7\r\n", 7), (b"<unknown>", None), (b"9" * 400, None)],
)
def test_an_integer_is_read_only_if_the_file_holds_one(folder, content, value):
    folder.write("/value", content)
    assert folder.root.read_int("/value") == value


def test_a_folder_runs_nothing(folder):
    assert folder.root.run(["touch", str(folder.path / "ran")]) is None
    assert not (folder.path / "ran").exists()


def test_the_live_root_gives_the_output_of_a_failing_command():
    root = open_root(None)
    assert root.run(["sh", "-c", "echo out; echo err >&2; exit 1"]) == "out\nerr"
    assert root.run(["no-such-command-here"]) is None


def test_the_live_root_gives_up_on_a_command_that_hangs(monkeypatch):
    monkeypatch.setattr(root_module, "COMMAND_TIMEOUT_S", 0.1)
    assert open_root("/").run(["sleep", "30"]) is None


def test_the_live_root_knows_permissions_and_free_space(tmp_path):
    root = open_root(None)
    assert root.may_write(str(tmp_path)) is True
    assert root.may_write(str(tmp_path / "absent")) is None
    assert 0 < root.disk(str(tmp_path)).free_bytes <= root.disk(str(tmp_path)).total_bytes


@pytest.mark.parametrize("path", ["", "/no/such/board"])
def test_a_missing_root_is_an_input_error(path):
    with pytest.raises(InputError, match="no folder or snapshot"):
        open_root(path)
