import pytest

from jetbench.suite.identity import board_id
from tests.support.boards import make_board

SERIAL = "/sys/firmware/devicetree/base/serial-number"


@pytest.fixture(autouse=True)
def no_given_name(monkeypatch):
    monkeypatch.delenv("JETBENCH_BOARD_ID", raising=False)


@pytest.mark.parametrize("own_file", [SERIAL, "/sys/block/mmcblk0/device/cid"])
def test_boards_with_cloned_cards_get_different_names(tmp_path, own_file):
    names = set()
    for serial in ("1421", "1422"):
        board = make_board(tmp_path / serial, "nano")
        board.write("/etc/machine-id", "cloned")
        board.write("/etc/hostname", "jetson")
        board.write(SERIAL, b"0000000\0")
        board.write(own_file, serial.encode() + b"\0")
        names.add(board_id(board.root, "store"))
    assert len(names) == 2


def test_a_container_keeps_its_name_whatever_its_host_name(tmp_path, monkeypatch):
    board = make_board(tmp_path)
    board.enter_container()
    for host in ("3f2a", "91bc"):
        board.write("/etc/hostname", host)
        assert board_id(board.root, "store") == "unnamed-store"
    monkeypatch.setenv("JETBENCH_BOARD_ID", "robot-7")
    assert board_id(board.root, "store") == "robot-7"
