import pytest

from tests.support.board_checks import AsIfLive, Checked
from tests.support.boards import SPECS, Folder, make_board

CORE_CHECKS = {"power-mode", "power-mode-not-applied", "clocks-not-pinned", "thermal-throttling"}


@pytest.mark.parametrize("name", sorted(SPECS))
def test_a_healthy_board_raises_nothing_on_the_host_or_in_a_container(tmp_path, name):
    board = make_board(tmp_path, name)
    for root in (board.root, AsIfLive(board)):
        checked = Checked(root)
        assert checked.found == {}
        assert set(checked.passed) >= CORE_CHECKS

    board.enter_container()
    checked = Checked(AsIfLive(board))
    assert checked.found == {}
    assert {"docker-no-nvidia-runtime", "clocks-not-pinned"} <= set(checked.passed)
    assert "on the host" in checked.unchecked["power-mode"]


@pytest.mark.parametrize("name", sorted(SPECS))
def test_each_stock_mode_counts_as_applied(tmp_path, name):
    board = make_board(tmp_path, name)
    for mode in SPECS[name].modes:
        board.set_mode(mode.id)
        assert {"power-mode-not-applied", "clocks-not-pinned"} <= set(Checked(board.root).passed)


@pytest.mark.parametrize("container", [False, True])
def test_files_that_a_folder_lacks_give_could_not_check(tmp_path, container):
    folder = Folder(tmp_path)
    folder.write("/proc/device-tree/compatible", b"nvidia,p3701-0005\0nvidia,tegra234\0")
    if container:
        folder.write("/.dockerenv", "")
    checked = Checked(folder.root)
    assert checked.found == checked.passed == {}
    assert set(checked.unchecked) >= CORE_CHECKS
    assert checked.unchecked["gpu-memory-starved"] == "/proc/meminfo is missing"


def test_no_check_applies_to_a_desktop(tmp_path):
    folder = Folder(tmp_path)
    folder.write("/.dockerenv", "")
    folder.write("/proc/meminfo", "MemTotal: 900000 kB\nMemFree: 1024 kB\nMemAvailable: 2048 kB")
    root = AsIfLive(folder, free_mib=1)
    checked = Checked(root)
    assert checked.found == checked.passed == checked.unchecked == {}
    assert checked.facts["memory"]["available_mib"] == 2
    assert root.commands_run == []


def test_a_slow_load_is_not_blamed_on_the_mode_or_the_clocks(tmp_path):
    board = make_board(tmp_path, "agx-xavier")
    board.set_mode(7, pinned=False)
    assert Checked(board.root, "load-time").found == {}
    assert Checked(board.root, "infer").alarms == {"power-mode", "clocks-not-pinned"}
